package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A tally counts answered requests that each added the same number of steps.
type tally struct {
	answered atomic.Int64
	steps    int64
	rate     float64 // reached by steady uploads, once they have ended
}

func (t *tally) total() int64 { return t.answered.Load() * t.steps }

// audit runs work, and follows the board's sum until it is exactly the steps that were acknowledged.
// It returns the longest that acknowledged steps went unshown.
func (b *bench) audit(ctx context.Context, sent *tally, work func(context.Context) error) (lag time.Duration, err error) {
	before, err := b.server.summary(ctx)
	if err != nil {
		return 0, err
	}
	base := before.TotalSteps - sent.total()
	var finished atomic.Bool
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer finished.Store(true)
		return work(ctx)
	})
	group.Go(func() (err error) {
		lag, err = b.followSum(ctx, func() (int64, bool) {
			final := finished.Load()
			return base + sent.total(), final
		})
		return err
	})
	err = group.Wait()
	return lag, err
}

func (b *bench) followSum(ctx context.Context, acknowledged func() (sum int64, final bool)) (lag time.Duration, err error) {
	type promise struct {
		sum int64
		at  time.Time
	}
	var unshown []promise
	for {
		sum, final := acknowledged()
		unshown = append(unshown, promise{sum, time.Now()})
		board, err := b.server.summary(ctx)
		if err != nil {
			return 0, err
		}
		waited := time.Since(unshown[0].at)
		lag = max(lag, waited)
		if final && board.TotalSteps == sum {
			return lag, nil
		}
		if final && board.TotalSteps > sum || waited > patience {
			return 0, fmt.Errorf("the board shows %d steps, and the acknowledged uploads make %d", board.TotalSteps, sum)
		}
		for len(unshown) > 0 && unshown[0].sum <= board.TotalSteps {
			unshown = unshown[1:]
		}
		if err := pause(ctx, 50*time.Millisecond); err != nil {
			return 0, err
		}
	}
}
