// Package load sends HTTP/1.1 requests over keep-alive connections as cheaply as it can,
// because whatever it spends is taken from the server that it measures.
package load

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"time"
)

// A Call is one kind of request and the test of its answer.
type Call struct {
	// Write composes a request and returns its subject, such as the user it asks about.
	Write func(*Request) (subject int)
	// Check tests an answer in full. It is given a sample, and every answer of a new shape.
	Check func(body []byte, subject int) error
	// Answered, if set, counts the answers as they arrive.
	Answered *atomic.Int64
}

// A Plan is one run. Each connection takes the calls in turn, and has one request under way at most.
type Plan struct {
	Address     string // host:port
	Calls       []Call
	Connections int
	Duration    time.Duration
	Rate        float64 // requests a second; 0 sends as fast as they are answered
}

// A Result holds the latency of every request that was sent.
type Result struct {
	Elapsed   time.Duration
	Latencies []time.Duration
}

const checkEvery = 50 * time.Millisecond

// A shape tells a JSON answer from an error or a short page without decoding it.
type shape struct {
	opening [8]byte
	objects int
}

func shapeOf(body []byte) shape {
	s := shape{objects: bytes.Count(body, []byte{'{'})}
	copy(s.opening[:], body)
	return s
}

// A checker tests the answers to one call.
type checker struct {
	Call
	passed shape
	due    time.Duration
}

func (c *checker) accept(r response, subject int, now time.Duration) error {
	if r.status != "200" {
		return fmt.Errorf("status %s: %.300s", r.status, r.body)
	}
	if s := shapeOf(r.body); s != c.passed || now >= c.due {
		if err := c.Check(r.body, subject); err != nil {
			return fmt.Errorf("wrong answer: %w: %.300s", err, r.body)
		}
		c.passed, c.due = s, now+checkEvery
	}
	if c.Answered != nil {
		c.Answered.Add(1)
	}
	return nil
}
