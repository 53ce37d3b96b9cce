package ranking

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// overdue is the age at which an edition is no longer taken to be the latest.
	overdue = RefreshEvery + 200*time.Millisecond
	// lookEvery is how often a server without a fresh edition looks for one. Announcements can be lost.
	lookEvery = 250 * time.Millisecond
)

// Mirror is a board store and its guard.
type Mirror struct {
	Store BoardStore
	Guard *Guard
}

// Relay carries editions between servers. The leader writes to every mirror, and to the
// last only when no other took the edition. Servers read them in order. A lone server has none.
type Relay []Mirror

func (r Relay) publish(ctx context.Context, e *Edition) error {
	if len(r) == 0 {
		return nil
	}
	write := func(m Mirror) error {
		return m.Guard.call(ctx, func(ctx context.Context) error { return m.Store.Publish(ctx, e) })
	}
	last := len(r) - 1
	failures := make([]error, last)
	var writers sync.WaitGroup
	for i, m := range r[:last] {
		writers.Go(func() { failures[i] = write(m) })
	}
	writers.Wait()
	if slices.Contains(failures, nil) {
		return nil
	}
	if err := write(r[last]); err != nil {
		return errors.Join(append(failures, err)...)
	}
	return nil
}

// Follow keeps l current with the editions of whichever server leads, until ctx ends.
// It looks when a version newer than its own is announced, and whenever its own is overdue.
func (r Relay) Follow(ctx context.Context, l *Leaderboard, announced <-chan int64) {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	// By this server's clock, so that one that runs behind the leader's still looks.
	held, heldSince := l.Version(), time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case version := <-announced:
			if version > l.Version() {
				r.Look(ctx, l)
			}
		case <-ticker.C:
			if l.Version() == held && time.Since(heldSince) >= RefreshEvery {
				r.Look(ctx, l)
			}
		}
		if version := l.Version(); version != held {
			held, heldSince = version, time.Now()
		}
	}
}

// Look reads the mirrors in order until one has a fresh edition, and gives l the newest that it saw.
func (r Relay) Look(ctx context.Context, l *Leaderboard) {
	var newest *Edition
	var source string
	for _, m := range r {
		var e *Edition
		err := m.Guard.call(ctx, func(ctx context.Context) (err error) {
			e, err = m.Store.Latest(ctx)
			return err
		})
		if err != nil || e == nil || e.Version <= l.Version() {
			continue
		}
		if newest == nil || e.Version > newest.Version {
			newest, source = e, m.Guard.name
		}
		if l.calendar.Now().Sub(e.Today().RefreshedAt) < overdue {
			break
		}
	}
	if newest == nil {
		return
	}

	// Loading the counts first spares every waiting request from doing it. If that
	// fails the boards are still worth serving, and the requests that need counts report it.
	limited, cancel := context.WithTimeout(ctx, guardTimeout)
	defer cancel()
	_, _ = l.counts.get(limited, liveDays(newest.Today().Day), newest.Version)
	l.install(newest, source)
}
