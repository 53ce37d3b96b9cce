// Package traffic keeps running servers busy, records what they answered, and
// then checks what they hold against that record.
package traffic

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"steprank/internal/testbed"
)

// Load says where traffic goes and how much there is of it.
type Load struct {
	Servers []testbed.Client
	// Workers is the number of concurrent callers for each server.
	Workers int
	// Pace is the least time between one caller's calls.
	Pace time.Duration
	Seed uint64
}

const backOff = 100 * time.Millisecond

// errBroken marks an answer that no fault excuses.
var errBroken = errors.New("broken promise")

// crew is the callers of one kind of traffic.
type crew struct {
	stop              context.CancelFunc
	workers           sync.WaitGroup
	succeeded, failed []atomic.Int64
	complain          sync.Once
}

// A call may fail with UNAVAILABLE or get no answer. Any other error fails the test.
type call func(ctx context.Context, random *rand.Rand, server int) error

func (c *crew) start(t testing.TB, load Load, work call) {
	ctx, stop := context.WithCancel(t.Context())
	c.stop = stop
	c.succeeded, c.failed = make([]atomic.Int64, len(load.Servers)), make([]atomic.Int64, len(load.Servers))
	t.Cleanup(c.Stop)
	for worker := range load.Workers * len(load.Servers) {
		server, random := worker%len(load.Servers), rand.New(rand.NewPCG(load.Seed, uint64(worker)))
		c.workers.Go(func() {
			for ctx.Err() == nil {
				next := time.After(load.Pace)
				// Stop lets a call finish, so that every call without an answer is a fault's doing.
				err := work(t.Context(), random, server)
				if c.note(t, server, err); err != nil {
					next = time.After(max(load.Pace, backOff))
				}
				<-next
			}
		})
	}
}

func (c *crew) note(t testing.TB, server int, err error) {
	if err == nil {
		c.succeeded[server].Add(1)
		return
	}
	c.failed[server].Add(1)
	if code := testbed.Code(err); errors.Is(err, errBroken) || (code != "" && code != "UNAVAILABLE") {
		c.complain.Do(func() { t.Errorf("server %d: %v", server, err) })
	}
}

// Stop ends the traffic and waits for the calls that are under way.
func (c *crew) Stop() {
	c.stop()
	c.workers.Wait()
}

// Failed returns how many calls to a server have not succeeded.
func (c *crew) Failed(server int) int64 { return c.failed[server].Load() }

// Await waits until n more calls have succeeded on each of these servers.
func (c *crew) Await(t testing.TB, n int64, servers ...int) {
	t.Helper()
	testbed.Eventually(t, c.Expect(n, servers...))
}

// Expect returns a check that passes once n more calls than now have succeeded on each of these servers.
func (c *crew) Expect(n int64, servers ...int) func() error {
	return growth(c.succeeded, n, servers, "successful calls")
}

func growth(counts []atomic.Int64, n int64, servers []int, what string) func() error {
	before := make([]int64, len(counts))
	for _, server := range servers {
		before[server] = counts[server].Load()
	}
	return func() error {
		for _, server := range servers {
			if got := counts[server].Load() - before[server]; got < n {
				return fmt.Errorf("server %d has had %d of %d more %s", server, got, n, what)
			}
		}
		return nil
	}
}

// forEach calls do for the numbers below n, many at a time, so that the calls share their commits.
func forEach(n int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(32)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func (c *crew) total() (succeeded int64) {
	for i := range c.succeeded {
		succeeded += c.succeeded[i].Load()
	}
	return succeeded
}
