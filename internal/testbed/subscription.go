package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// Subscription is one operation on a graphql-transport-ws socket of its own.
type Subscription struct {
	conn   *websocket.Conn
	detach func() bool
}

type frame struct {
	ID      string          `json:"id,omitempty"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

// Subscribe starts an operation. The socket closes with ctx, or on Close.
func (c Client) Subscribe(ctx context.Context, query string, vars Vars) (*Subscription, error) {
	dialer := websocket.Dialer{Subprotocols: []string{"graphql-transport-ws"}, HandshakeTimeout: Patience}
	conn, response, err := dialer.DialContext(ctx, "ws"+strings.TrimPrefix(c.URL, "http")+"/graphql", nil)
	if err != nil {
		return nil, fmt.Errorf("websocket handshake: %w", err)
	}
	_ = response.Body.Close()
	// gorilla's own handler gives a pong one second, which a busy test can miss.
	conn.SetPingHandler(func(data string) error {
		return conn.WriteControl(websocket.PongMessage, []byte(data), time.Now().Add(Patience))
	})
	s := &Subscription{conn: conn, detach: context.AfterFunc(ctx, func() { _ = conn.Close() })}
	if err := s.open(c.token, query, vars); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Subscription) open(token, query string, vars Vars) error {
	credentials := Vars{}
	if token != "" {
		credentials["Authorization"] = "Bearer " + token
	}
	if err := s.conn.WriteJSON(Vars{"type": "connection_init", "payload": credentials}); err != nil {
		return err
	}
	if _, err := s.read("connection_ack"); err != nil {
		return err
	}
	return s.conn.WriteJSON(Vars{"id": "1", "type": "subscribe", "payload": Vars{"query": query, "variables": vars}})
}

// Next waits for the next result and decodes its data into out, which may be nil.
func (s *Subscription) Next(out any) error {
	payload, err := s.read("next")
	if err != nil {
		return err
	}
	return decode(payload, out)
}

func (s *Subscription) read(want string) (json.RawMessage, error) {
	if err := s.conn.SetReadDeadline(time.Now().Add(Patience)); err != nil {
		return nil, err
	}
	for {
		var f frame
		if err := s.conn.ReadJSON(&f); err != nil {
			return nil, err
		}
		switch f.Type {
		case want:
			return f.Payload, nil
		case "ping":
			if err := s.conn.WriteJSON(frame{Type: "pong"}); err != nil {
				return nil, err
			}
		case "error":
			return nil, decode(fmt.Appendf(nil, `{"errors":%s}`, f.Payload), nil)
		default:
			return nil, errors.New("unexpected message: " + f.Type)
		}
	}
}

// Close drops the connection without a closing handshake.
func (s *Subscription) Close() {
	s.detach()
	_ = s.conn.Close()
}
