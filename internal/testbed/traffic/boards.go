package traffic

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"steprank/internal/testbed"
)

// Boards is one subscriber on each server. It fails the test if a server's
// version ever falls, or if one version is ever seen with two contents.
type Boards struct {
	crew
	servers  []testbed.Client
	received []atomic.Int64

	mu       sync.Mutex
	latest   []int64
	contents map[int64]sighting
	compared int
}

type sighting struct {
	server int
	hash   uint64
}

type board struct {
	summary
	Version          int64
	Day, RefreshedAt string
	Top              []Entry
}

// WatchBoards subscribes until the test ends, and again whenever a socket is lost.
func WatchBoards(t testing.TB, servers ...testbed.Client) *Boards {
	b := &Boards{
		servers:  servers,
		received: make([]atomic.Int64, len(servers)),
		latest:   make([]int64, len(servers)),
		contents: map[int64]sighting{},
	}
	b.start(t, Load{Servers: servers, Workers: 1, Pace: 50 * time.Millisecond}, b.watch)
	return b
}

func (b *Boards) watch(ctx context.Context, _ *rand.Rand, server int) error {
	const query = `subscription { topRanks { version day refreshedAt userCount totalSteps threshold top { ` + entryFields + ` } } }`
	subscription, err := b.servers[server].Subscribe(ctx, query, nil)
	if err != nil {
		return err
	}
	defer subscription.Close()
	for {
		var got struct{ TopRanks board }
		if err := subscription.Next(&got); err != nil {
			return err
		}
		if err := b.take(server, got.TopRanks); err != nil {
			return err
		}
	}
}

func (b *Boards) take(server int, got board) error {
	content := fnv.New64a()
	fmt.Fprint(content, got)

	b.mu.Lock()
	defer b.mu.Unlock()
	if got.Version < b.latest[server] {
		return fmt.Errorf("%w: the version fell from %d to %d", errBroken, b.latest[server], got.Version)
	}
	if got.Version > b.latest[server] {
		b.latest[server] = got.Version
		b.received[server].Add(1)
	}
	first, seen := b.contents[got.Version]
	switch {
	case !seen:
		b.contents[got.Version] = sighting{server, content.Sum64()}
	case first.hash != content.Sum64():
		return fmt.Errorf("%w: version %d had another content on server %d", errBroken, got.Version, first.server)
	case first.server != server:
		b.compared++
	}
	return inOrder(got.Top)
}

func inOrder(top []Entry) error {
	seen := map[string]bool{}
	for i, e := range top {
		if e.Position != i+1 || seen[e.UserID] || (i > 0 && e.TotalCount > top[i-1].TotalCount) {
			return fmt.Errorf("%w: the board is out of order, or repeats a user, at %+v", errBroken, e)
		}
		seen[e.UserID] = true
	}
	return nil
}

// Await waits until the subscriber on each of these servers has had n newer boards.
func (b *Boards) Await(t testing.TB, n int64, servers ...int) {
	t.Helper()
	testbed.Eventually(t, growth(b.received, n, servers, "boards"))
}

// Compared returns how often a board was checked against the same version from another server.
func (b *Boards) Compared() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.compared
}
