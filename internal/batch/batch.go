// Package batch lets concurrent calls share one trip to a store. Calls that
// arrive while a trip is under way share the next one; nothing waits on a timer.
package batch

import (
	"context"
	"runtime"
	"slices"
	"sync"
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
	workers sync.WaitGroup

	mu      sync.Mutex
	changed sync.Cond
	calls   []*call[In, Out]
	// waiting counts the items in calls, and running those in the trips under way.
	waiting, running int
	closed           bool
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
	q := &Queue[In, Out]{run: run}
	q.changed.L = &q.mu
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
	q.closed = true
	q.changed.Broadcast()
	q.mu.Unlock()
	q.workers.Wait()
}

func (q *Queue[In, Out]) enqueue(c *call[In, Out]) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return refused("shutting down")
	case q.waiting+len(c.in) > maxWaiting:
		return refused("overloaded")
	}
	q.calls, q.waiting = append(q.calls, c), q.waiting+len(c.in)
	if q.due() {
		q.changed.Signal()
	}
	return nil
}

// due needs q.mu. A trip has a high fixed cost, so one starts beside others only if it is as large as they are.
func (q *Queue[In, Out]) due() bool { return q.waiting > 0 && q.waiting >= min(q.running, maxItems) }

func (q *Queue[In, Out]) work() {
	for q.await() {
		// Callers that are about to arrive get to join this trip, and need none of their own.
		runtime.Gosched()
		calls, size := q.take()
		if len(calls) > 0 {
			q.serve(calls)
		}
		q.mu.Lock()
		q.running -= size
		q.mu.Unlock()
	}
}

// await returns true when a batch is due, and false once the queue has closed and emptied.
func (q *Queue[In, Out]) await() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.due() && !q.closed {
		q.changed.Wait()
	}
	return q.waiting > 0
}

// take returns the next batch, if one is still due. It refuses the calls that have waited too long.
func (q *Queue[In, Out]) take() (calls []*call[In, Out], size int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.due() && !q.closed {
		return nil, 0
	}
	stale := time.Now().Add(-maxWait)
	taken := 0
	for ; taken < len(q.calls) && size < maxItems; taken++ {
		c := q.calls[taken]
		q.waiting -= len(c.in)
		if c.queued.Before(stale) {
			c.err = refused("overloaded")
			c.done.Done()
		} else {
			calls, size = append(calls, c), size+len(c.in)
		}
	}
	q.calls, q.running = slices.Delete(q.calls, 0, taken), q.running+size
	if q.due() {
		q.changed.Signal()
	}
	return calls, size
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
