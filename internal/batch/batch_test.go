package batch_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"steprank/internal/batch"
	"steprank/internal/fault"
)

// gated is a queue that doubles numbers, and whose batches each wait for the gate.
type gated struct {
	*batch.Queue[int, int]
	gate    chan error
	mu      sync.Mutex
	batches [][]int
	callers sync.WaitGroup
}

func newGated(workers int) *gated {
	g := &gated{gate: make(chan error)}
	g.Queue = batch.New(workers, func(_ context.Context, items []int) ([]int, error) {
		g.mu.Lock()
		g.batches = append(g.batches, items)
		g.mu.Unlock()
		doubled := make([]int, len(items))
		for i, n := range items {
			doubled[i] = 2 * n
		}
		return doubled, <-g.gate
	})
	return g
}

// call makes a call in the background, and returns once it is queued.
func (g *gated) call(check func([]int, error), items ...int) {
	g.callers.Go(func() { check(g.Do(items)) })
	synctest.Wait()
}

func (g *gated) finish() {
	close(g.gate)
	g.callers.Wait()
	g.Close()
}

func answers(t *testing.T, want ...int) func([]int, error) {
	t.Helper()
	return func(got []int, err error) {
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func unavailable(t *testing.T) func([]int, error) {
	t.Helper()
	return func(_ []int, err error) {
		if fault.CodeOf(err) != fault.Unavailable {
			t.Errorf("got %v, want UNAVAILABLE", err)
		}
	}
}

func TestCalls_ThatArriveDuringABatchShareTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGated(1)
		g.call(answers(t, 2), 1)
		g.call(answers(t, 4, 6), 2, 3)
		g.call(answers(t, 8), 4)
		g.finish()
		if !slices.EqualFunc(g.batches, [][]int{{1}, {2, 3, 4}}, slices.Equal) {
			t.Errorf("batches: %v", g.batches)
		}
	})
}

func TestSecondBatch_StartsOnceItIsAsLargeAsTheFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGated(2)
		g.call(answers(t, 2, 4), 1, 2)
		g.call(answers(t, 6), 3)
		g.call(answers(t, 8), 4)
		g.call(answers(t, 10), 5)
		if !slices.EqualFunc(g.batches, [][]int{{1, 2}, {3, 4}}, slices.Equal) {
			t.Errorf("batches under way: %v", g.batches)
		}
		g.finish()
	})
}

func TestFailure_ReachesOnlyItsOwnBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGated(1)
		g.call(unavailable(t), 1)
		g.call(answers(t, 4), 2)
		g.gate <- fault.NotWritten("a store", errors.New("down"))
		g.finish()
	})
}

func TestExcess_IsRefusedAndNeverRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGated(1)
		g.call(answers(t, 2), 1)
		g.call(unavailable(t), make([]int, 50_000)...)
		unavailable(t)(g.Do([]int{3}))
		time.Sleep(6 * time.Second)
		g.finish()
		unavailable(t)(g.Do([]int{4}))
		if len(g.batches) != 1 {
			t.Errorf("%d batches ran, want only the first", len(g.batches))
		}
	})
}
