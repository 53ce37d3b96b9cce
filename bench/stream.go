package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
)

// A protocol is a websocket subprotocol, or eventStream.
type protocol string

const (
	transportWS protocol = "graphql-transport-ws"
	legacyWS    protocol = "graphql-ws"
	eventStream protocol = "text/event-stream"

	// messageBytes holds a whole board, so that one read takes it.
	messageBytes = 16 << 10
)

// A stream is one subscription on a connection of its own.
type stream struct {
	io.Closer
	// next returns the next GraphQL response, which is valid until the following call.
	next func() ([]byte, error)
}

func (p protocol) subscribe(ctx context.Context, address, authorization string, operation object) (stream, error) {
	if p == eventStream {
		return subscribeToEvents(ctx, address, authorization, operation)
	}
	dialer := websocket.Dialer{Subprotocols: []string{string(p)}, ReadBufferSize: messageBytes, HandshakeTimeout: patience}
	conn, _, err := dialer.DialContext(ctx, "ws://"+address+"/graphql", nil) //nolint:bodyclose // gorilla's needs no closing.
	if err != nil {
		return stream{}, err
	}
	// gorilla's own handler allows a pong one second, which a busy machine can overrun.
	conn.SetPingHandler(func(data string) error {
		return conn.WriteControl(websocket.PongMessage, []byte(data), time.Now().Add(patience))
	})
	s := &socket{Conn: conn, start: object{"type": "subscribe", "id": rand.Text(), "payload": operation}}
	if p == legacyWS {
		s.start["type"] = "start"
	}
	if err := conn.WriteJSON(object{"type": "connection_init", "payload": object{"Authorization": authorization}}); err != nil {
		return stream{}, errors.Join(err, conn.Close())
	}
	return stream{conn, s.next}, nil
}

type socket struct {
	*websocket.Conn
	start   object // sent once the server has acknowledged the connection
	message bytes.Buffer
}

func (s *socket) next() ([]byte, error) {
	for {
		_, reader, err := s.NextReader()
		if err != nil {
			return nil, err
		}
		s.message.Reset()
		if _, err := s.message.ReadFrom(reader); err != nil {
			return nil, err
		}
		// Decoding every board would take more CPU than the server needs to send them all.
		if _, payload, ok := bytes.Cut(s.message.Bytes(), []byte(`"payload":`)); ok && bytes.HasPrefix(payload, []byte(`{"data"`)) {
			return payload, nil
		}
		if err := s.answer(s.message.Bytes()); err != nil {
			return nil, err
		}
	}
}

func (s *socket) answer(message []byte) error {
	var control struct{ Type string }
	if err := json.Unmarshal(message, &control); err != nil {
		return err
	}
	switch control.Type {
	case "connection_ack":
		return s.WriteJSON(s.start)
	case "ping":
		return s.WriteJSON(object{"type": "pong"})
	case "ka", "pong":
		return nil
	}
	return fmt.Errorf("the server sent %.300s", message)
}

func subscribeToEvents(ctx context.Context, address, authorization string, operation object) (stream, error) {
	body, err := json.Marshal(operation)
	if err != nil {
		return stream{}, err
	}
	request, err := newRequest(ctx, http.MethodPost, "http://"+address+"/graphql", authorization, body)
	if err != nil {
		return stream{}, err
	}
	request.Header.Set("Accept", string(eventStream))
	response, err := (&http.Transport{ReadBufferSize: messageBytes}).RoundTrip(request) //nolint:bodyclose // Closing the stream closes it.
	if err != nil {
		return stream{}, err
	}
	lines := bufio.NewReaderSize(response.Body, 2*messageBytes)
	return stream{response.Body, func() ([]byte, error) {
		for {
			line, err := lines.ReadSlice('\n')
			if err != nil {
				return nil, fmt.Errorf("%s: %w: %.300s", response.Status, err, line)
			}
			if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
				return data, nil
			}
		}
	}}, nil
}
