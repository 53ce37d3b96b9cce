package main

import (
	"context"
	"errors"
	"time"

	"steprank/bench/internal/report"
)

const (
	boardSubscription    = `subscription { result: topRanks { version top { rank userId totalCount } } }`
	standingSubscription = `subscription($user: ID!) { result: standing(userId: $user) { rank userId totalCount } }`
)

// pushes is a workload of subscribers. Its latency runs from an upload to the push that shows it.
type pushes struct {
	protocol  protocol
	share     int  // it takes one in this many of --subscribers
	standings bool // each follows its own user, and not the board
	steady    bool // steady uploads run behind it
}

// run gives every run a new server, because a process keeps the memory that it has once used.
func (p pushes) run(ctx context.Context, b *bench, name string) error {
	if err := b.server.upload(ctx, object{"userId": b.guest(0), "totalCount": leadingTotal}); err != nil {
		return err
	}
	if err := b.awaitLeader(ctx, func(leader int) bool { return leader == b.guest(0) }); err != nil {
		return err
	}
	if err := b.repeat(name, b.server.engine, func() (report.Sample, error) { return p.runOnce(ctx, b) }); err != nil {
		return err
	}
	if err := b.server.restart(ctx); err != nil {
		return err
	}
	return b.eraseGuests(ctx)
}

func (p pushes) runOnce(ctx context.Context, b *bench) (sample report.Sample, err error) {
	if err := b.server.restart(ctx); err != nil {
		return sample, err
	}
	n := max(b.Subscribers/p.share, 1)
	followed := []int{b.guest(0)}
	join := b.joinBoard(p.protocol, b.server.address, b.checkPushedBoard)
	if p.standings {
		followed = make([]int, n)
		for i := range followed {
			followed[i] = 1 + i*(b.Users/n)
		}
		join = b.joinStanding(p.protocol, followed)
	}
	before := usageOf(b.server.Process.Pid)
	err = withAudience(ctx, n, join, func(ctx context.Context, a audience) (err error) {
		sample, err = p.measure(ctx, b, a, newPacer(followed))
		return err
	})
	sample.MemoryEach = (sample.Memory - before.memory) / float64(n)
	return sample, err
}

func (p pushes) measure(ctx context.Context, b *bench, a audience, pacer *pacer) (report.Sample, error) {
	sent := &tally{steps: stride}
	pace := func(ctx context.Context) error { return pacer.run(ctx, b.server, b.duration(), sent) }
	work := pace
	if p.steady {
		work = func(ctx context.Context) error { return b.uploadBehind(ctx, b.duration(), sent, pace) }
	}
	earlier, m := a.pushes(), startMeter(b.server.Process.Pid)
	lag, err := b.audit(ctx, sent, work)
	if err == nil {
		err = poll(ctx, "every subscriber to see the last upload", func() (bool, error) { return pacer.shownToAll(a), nil })
	}
	sample := m.stop(a.pushes() - earlier)
	if err != nil {
		return sample, err
	}
	delays, delivered := pacer.delivery(a)
	sample.P50, sample.P99 = percentiles(delays)
	sample.Lag, sample.Uploads = lag.Seconds(), sent.rate
	// Standings are read one by one, so an upload can fall between two of a squad and give them different pushes.
	if !p.standings {
		sample.Delivered = delivered
	}
	return sample, nil
}

// stockPushes measures the baseline, which sends a new board every second by itself.
func stockPushes(ctx context.Context, b *bench, name string) error {
	n := max(b.Subscribers/15, 1) // It cannot serve many more on two cores.
	return b.repeat(name, report.Stock, func() (sample report.Sample, err error) {
		p, err := launch(ctx, b.program("baseline"), "gqlgen")
		if err != nil {
			return sample, err
		}
		defer p.kill()
		before := usageOf(p.Process.Pid)
		err = withAudience(ctx, n, b.joinBoard(transportWS, p.address, checkFullBoard), func(ctx context.Context, a audience) error {
			seconds := max(b.duration().Round(time.Second), time.Second)
			earlier, m := a.pushes(), startMeter(p.Process.Pid)
			err := pause(ctx, seconds)
			got := a.pushes() - earlier
			sample = m.stop(got)
			sample.Delivered = min(float64(got)/(float64(n)*seconds.Seconds()), 1)
			return err
		})
		sample.MemoryEach = (sample.Memory - before.memory) / float64(n)
		return sample, err
	})
}

func (b *bench) joinBoard(p protocol, address string, check func([]entry) error) joiner {
	checkTop := decoded(func(board struct{ Top []entry }, _ int) error { return check(board.Top) })
	return func(ctx context.Context, _ int) (*subscriber, error) {
		s, err := p.subscribe(ctx, address, "Bearer "+b.server.key, object{"query": boardSubscription})
		return &subscriber{stream: s, check: func(response []byte) error { return checkTop(response, 0) }}, err
	}
}

func (b *bench) joinStanding(p protocol, users []int) joiner {
	return func(ctx context.Context, i int) (*subscriber, error) {
		token := b.server.signer().appendBearer(nil, users[i])
		s, err := p.subscribe(ctx, b.server.address, string(token), object{"query": standingSubscription, "variables": object{"user": users[i]}})
		return &subscriber{stream: s, check: func(response []byte) error { return single(b.isStanding)(response, users[i]) }}, err
	}
}

func checkFullBoard(top []entry) error {
	return checkList(top, topSize, func(entry) error { return nil })
}

func (b *bench) checkPushedBoard(top []entry) error {
	if err := checkFullBoard(top); err != nil {
		return err
	}
	return errors.Join(expect(top[0].User, b.guest(0)), checkList(top[1:], topSize-1, b.checkPlace))
}
