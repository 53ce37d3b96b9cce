package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"steprank/bench/internal/load"
	"steprank/bench/internal/report"
)

// leadingTotal is more steps than any loaded user has.
const leadingTotal = 400_000

// oneAtATime repeats a step for the length of a run. The step says how long its timed part took.
func oneAtATime(step func(*bench, context.Context) (time.Duration, error)) runner {
	return func(ctx context.Context, b *bench, name string) error {
		err := b.repeat(name, b.server.engine, func() (sample report.Sample, err error) {
			var latencies []time.Duration
			for end := time.Now().Add(b.duration()); len(latencies) == 0 || time.Now().Before(end); {
				latency, err := step(b, ctx)
				if err != nil {
					return sample, err
				}
				latencies = append(latencies, latency)
			}
			sample.P50, sample.P99 = percentiles(latencies)
			return sample, nil
		})
		if err != nil {
			return err
		}
		return b.eraseGuests(ctx)
	}
}

// timeErasure erases a user with a full history.
func (b *bench) timeErasure(ctx context.Context) (time.Duration, error) {
	user := b.guest(0)
	if err := b.server.upload(ctx, append(b.pastUploads(user), object{"userId": user, "totalCount": medianTotal})...); err != nil {
		return 0, err
	}
	began := time.Now()
	found, err := b.erase(ctx, user)
	latency := time.Since(began)
	if err != nil {
		return 0, err
	}
	left, err := b.server.standing(ctx, user)
	return latency, errors.Join(err, expect(found, true), expect(left, entry{User: user}))
}

// timeBan bans a leader just after a refresh, so that it has the longest to wait for the next.
func (b *bench) timeBan(ctx context.Context) (time.Duration, error) {
	user := b.guest(0)
	setBanned := func(banned bool) error {
		const query = `mutation($user: ID!, $banned: Boolean!) { result: setUserBanned(userId: $user, banned: $banned) { id } }`
		if _, err := ask[profile](ctx, b.server, query, object{"user": user, "banned": banned}); err != nil {
			return err
		}
		return b.awaitLeader(ctx, func(leader int) bool { return (leader == user) != banned })
	}
	if err := b.server.upload(ctx, object{"userId": user, "totalCount": leadingTotal}); err != nil {
		return 0, err
	}
	if err := setBanned(false); err != nil {
		return 0, err
	}
	began := time.Now()
	err := setBanned(true)
	return time.Since(began), err
}

// awaitLeader waits for a full top 200 whose leader is as wanted.
func (b *bench) awaitLeader(ctx context.Context, wanted func(user int) bool) error {
	return poll(ctx, "the leader to change", func() (bool, error) {
		top, err := ask[[]entry](ctx, b.server, pageQuery, object{"begin": 0, "size": topSize})
		return len(top) == topSize && wanted(top[0].User), err
	})
}

// start kills the server straight after a run of uploads, and times a new one until its ranks are right.
func start(ctx context.Context, b *bench, name string) error {
	return b.repeat(name, b.server.engine, func() (report.Sample, error) {
		want, err := b.uploadAndKill(ctx)
		if err != nil {
			return report.Sample{}, err
		}
		began := time.Now()
		if err := b.server.start(ctx); err != nil {
			return report.Sample{}, err
		}
		err = poll(ctx, fmt.Sprintf("the board to show %+v", want), func() (bool, error) {
			board, err := b.server.summary(ctx)
			return err == nil && board == want, nil // A server may refuse reads until it has a board.
		})
		if err == nil {
			err = b.checkRankAgainstPage(ctx)
		}
		took := time.Since(began).Seconds()
		return report.Sample{P50: took, P99: took, Memory: usageOf(b.server.Process.Pid).memory}, err
	})
}

// uploadAndKill returns what the board must show for no acknowledged upload to be lost.
func (b *bench) uploadAndKill(ctx context.Context) (summary, error) {
	want, err := b.server.summary(ctx)
	if err != nil {
		return want, err
	}
	result, err := load.Run(ctx, b.plan(b.server.address, b.upload()))
	b.server.kill()
	b.server.process = nil
	want.TotalSteps += int64(stride * len(result.Latencies))
	return want, err
}

// checkRankAgainstPage tests a rank exactly: its position is where the ranking first reaches the user's total.
func (b *bench) checkRankAgainstPage(ctx context.Context) error {
	own, err := b.server.standing(ctx, b.anyUser())
	if err != nil || own.Rank == 1 {
		return err
	}
	page, err := ask[[]entry](ctx, b.server, pageQuery, object{"begin": own.Rank - 2, "size": 2})
	if err == nil && (len(page) != 2 || page[0].Total <= own.Total || page[1].Total != own.Total) {
		err = fmt.Errorf("%+v is not where the ranking shows %+v", own, page)
	}
	return err
}
