// Package batch lets concurrent calls share one trip to a store. Calls that
// arrive while a trip is under way share the next one; nothing waits on a timer.
package batch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"steprank/internal/fault"
)

const (
	// maxItems is where a batch stops taking calls. One call is never split.
	maxItems = 1000
	// maxWaiting and maxWait bound the queue, so that overload is refused and not stored up.
	maxWaiting = 50_000
	maxWait    = 5 * time.Second
	// runTimeout outlasts a store's own lock waits, which give the better error.
	runTimeout = 15 * time.Second
)

// Func handles one batch. Unless it fails, it returns one output for each input, in order.
type Func[In, Out any] func(ctx context.Context, items []In) ([]Out, error)

// Queue gathers the items of concurrent calls into batches.
type Queue[In, Out any] struct {
	run     Func[In, Out]
	calls   chan *call[In, Out]
	waiting atomic.Int64
	workers sync.WaitGroup

	mu     sync.RWMutex
	closed bool
}

type call[In, Out any] struct {
	in     []In
	queued time.Time
	out    []Out
	err    error
	done   sync.WaitGroup
}

// New starts a queue that runs up to workers batches at a time.
func New[In, Out any](workers int, run Func[In, Out]) *Queue[In, Out] {
	q := &Queue[In, Out]{run: run, calls: make(chan *call[In, Out], maxWaiting)}
	for range workers {
		q.workers.Go(q.work)
	}
	return q
}

// Do handles items, in order and within one batch, and returns their outputs. It takes no
// context: a batch serves many callers, and ends by its own deadline.
func (q *Queue[In, Out]) Do(items []In) ([]Out, error) {
	if len(items) == 0 {
		return nil, nil
	}
	c := &call[In, Out]{in: items, queued: time.Now()}
	c.done.Add(1)
	if err := q.enqueue(c); err != nil {
		return nil, err
	}
	c.done.Wait()
	return c.out, c.err
}

// Close finishes the calls already taken and refuses later ones.
func (q *Queue[In, Out]) Close() {
	q.mu.Lock()
	if !q.closed {
		q.closed = true
		close(q.calls)
	}
	q.mu.Unlock()
	q.workers.Wait()
}

func (q *Queue[In, Out]) enqueue(c *call[In, Out]) error {
	q.mu.RLock()
	defer q.mu.RUnlock()
	if q.closed {
		return refused("shutting down")
	}
	n := int64(len(c.in))
	if q.waiting.Add(n) > maxWaiting {
		q.waiting.Add(-n)
		return refused("overloaded")
	}
	q.calls <- c
	return nil
}

func (q *Queue[In, Out]) work() {
	var calls []*call[In, Out]
	for first := range q.calls {
		calls = q.gather(calls[:0], first)
		if len(calls) > 0 {
			q.serve(calls)
		}
		clear(calls)
	}
}

// gather appends c and the calls waiting behind it, refusing those that have waited too long.
func (q *Queue[In, Out]) gather(calls []*call[In, Out], c *call[In, Out]) []*call[In, Out] {
	stale := time.Now().Add(-maxWait)
	for size := 0; c != nil; {
		q.waiting.Add(-int64(len(c.in)))
		if c.queued.Before(stale) {
			c.err = refused("overloaded")
			c.done.Done()
		} else {
			calls = append(calls, c)
			size += len(c.in)
		}
		if size >= maxItems {
			break
		}
		select {
		case c = <-q.calls:
		default:
			c = nil
		}
	}
	return calls
}

func (q *Queue[In, Out]) serve(calls []*call[In, Out]) {
	items := make([]In, 0, len(calls)+len(calls[0].in))
	for _, c := range calls {
		items = append(items, c.in...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), runTimeout)
	defer cancel()
	out, err := q.run(ctx, items)
	for _, c := range calls {
		if c.err = err; err == nil {
			n := len(c.in)
			c.out, out = out[:n:n], out[n:]
		}
		c.done.Done()
	}
}

func refused(state string) error {
	return fault.New(fault.Unavailable, "the server is %s and the request was not applied; try again", state)
}
