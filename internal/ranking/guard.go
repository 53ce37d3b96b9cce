package ranking

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"
)

const (
	// guardTimeout leaves a refresh time to finish within its second when a store hangs.
	guardTimeout = 400 * time.Millisecond
	guardRest    = 2 * time.Second
)

// Guard keeps a store that the leaderboard can do without from slowing it down. Calls get
// a short deadline, and after a failure the store is left alone for a while. It logs changes of state only.
type Guard struct {
	// Timeout is each call's deadline. Change it only before the first call.
	Timeout time.Duration

	name string
	log  *slog.Logger
	now  func() time.Time

	mu      sync.Mutex
	failure error
	retryAt time.Time
}

// NewGuard returns the guard of the named store.
func NewGuard(name string, log *slog.Logger, now func() time.Time) *Guard {
	return &Guard{Timeout: guardTimeout, name: name, log: log, now: now}
}

// Name returns the name of the guarded store.
func (g *Guard) Name() string { return g.name }

func (g *Guard) call(ctx context.Context, do func(context.Context) error) error {
	if err := g.resting(); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, g.Timeout)
	defer cancel()
	err := do(limited)
	if ctx.Err() == nil && !errors.Is(err, ErrShortlistLost) {
		g.note(err)
	}
	return err
}

func (g *Guard) resting() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.now().Before(g.retryAt) {
		return g.failure
	}
	return nil
}

func (g *Guard) note(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case err != nil && g.failure == nil:
		g.log.Warn("boards are going round a store that fails", "store", g.name, "error", err)
	case err == nil && g.failure != nil:
		g.log.Info("a store is back in use", "store", g.name)
	}
	if g.failure = err; err != nil {
		g.retryAt = g.now().Add(guardRest)
	}
}
