package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"

	"steprank/bench/internal/report"
)

// A server is the steprank under test. Its address changes each time it starts.
type server struct {
	*process
	engine      report.System
	binary      string
	storage     []string
	key, secret string
	http        *http.Client
}

func (c *runCommand) newServer() *server {
	s := &server{
		engine:  report.Embedded,
		binary:  c.Binary,
		storage: []string{"--data", filepath.Join(c.Data, fmt.Sprint("users-", c.Users))},
		key:     rand.Text() + rand.Text(),
		secret:  rand.Text() + rand.Text(),
		http:    &http.Client{Timeout: patience},
	}
	if c.MySQL != "" {
		s.engine, s.storage = report.Servers, []string{"--mysql", c.MySQL, "--mongo", c.Mongo, "--redis", c.Redis}
	}
	return s
}

func (s *server) start(ctx context.Context) (err error) {
	args := []string{"serve", "--listen", "127.0.0.1:0", "--api-key", s.key, "--jwt-secret", s.secret}
	// A small board's users would pass their allowance. With 0 the limiter's cost would go unmeasured.
	args = append(args, "--user-rate", "1000000")
	s.process, err = launch(ctx, s.binary, slices.Concat(args, s.storage)...)
	return err
}

func (s *server) stop() error {
	running := s.process
	if running == nil {
		return nil
	}
	s.process = nil
	if err := running.terminate(); err != nil {
		return fmt.Errorf("stop the server: %w", err)
	}
	return nil
}

func (s *server) restart(ctx context.Context) error {
	if err := s.stop(); err != nil {
		return err
	}
	return s.start(ctx)
}

func (s *server) signer() *signer {
	return newSigner(s.secret, `{"sub":"%d","exp":%d}`)
}
