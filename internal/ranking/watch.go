package ranking

import (
	"context"

	"steprank/internal/steps"
)

// WatchBoard sends a day's board at once and after each refresh, until ctx ends.
// It asks for the day each time, so that a subscription can follow today across midnight.
// Values pass through as, which saves each subscriber a second goroutine to convert them.
func WatchBoard[T any](ctx context.Context, l *Leaderboard, day func() steps.Day, as func(*Board) T) (<-chan T, error) {
	return watch(ctx, l, as,
		func() (*Board, error) { return l.Board(ctx, day()) },
		func(last, b *Board) bool { return b.Version > last.Version })
}

// WatchStanding sends a user's standing at once and after each refresh that changes it, until ctx ends.
func WatchStanding[T any](ctx context.Context, l *Leaderboard, user string, day func() steps.Day, as func(Standing) T) (<-chan T, error) {
	return watch(ctx, l, as,
		func() (Standing, error) { return l.Standing(ctx, steps.Key{Day: day(), User: user}) },
		func(last, s Standing) bool {
			return s.Key != last.Key || s.Rank != last.Rank || s.TopPercent != last.TopPercent ||
				s.ToNextRank != last.ToNextRank || !s.Tally.Equal(last.Tally)
		})
}

// watch keeps the latest value in a slot: a slow reader skips values and holds no queue.
// Only the first read's error is reported. A later one skips a round, so that a subscription outlasts an outage.
func watch[V, T any](ctx context.Context, l *Leaderboard, as func(V) T, read func() (V, error), differs func(last, next V) bool) (<-chan T, error) {
	refreshed := l.Next()
	last, err := read()
	if err != nil {
		return nil, err
	}
	slot := make(chan T, 1)
	slot <- as(last)
	go func() {
		defer close(slot)
		for {
			select {
			case <-ctx.Done():
				return
			case <-refreshed:
			}
			refreshed = l.Next()
			next, err := read()
			if err != nil || !differs(last, next) {
				continue
			}
			select {
			case <-slot:
			default:
			}
			slot <- as(next)
			last = next
		}
	}()
	return slot, nil
}
