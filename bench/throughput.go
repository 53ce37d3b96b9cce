package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"steprank/bench/internal/load"
	"steprank/bench/internal/report"
)

// traffic is a workload that sends requests as fast as they are answered.
type traffic struct {
	calls       []func(*bench) load.Call // sent in turn
	onPeer      func(peer) load.Call     // the same work, if the peers run it
	connections int                      // 0 means --connections
	uploads     int                      // how many the first call makes in a request
	steady      bool                     // steady uploads run behind it
	prepare     func(*bench, context.Context) error
}

func calls(each ...func(*bench) load.Call) []func(*bench) load.Call { return each }

func (t traffic) run(ctx context.Context, b *bench, name string) error {
	if t.prepare != nil {
		if err := t.prepare(b, ctx); err != nil {
			return err
		}
	}
	plan := b.plan(b.server.address)
	plan.Connections = cmp.Or(t.connections, b.Connections)
	for _, call := range t.calls {
		plan.Calls = append(plan.Calls, call(b))
	}
	err := b.warmAndRepeat(ctx, name, b.server.engine, plan, func(plan load.Plan) (report.Sample, error) {
		return t.runOnce(ctx, b, plan)
	})
	if err != nil {
		return err
	}
	if err := b.eraseGuests(ctx); err != nil || t.onPeer == nil {
		return err
	}
	for _, p := range b.peers {
		plan.Address, plan.Calls = p.address(), []load.Call{t.onPeer(p)}
		if plan.Calls[0].Write == nil {
			continue
		}
		if err := b.loadOther(ctx, name, p.system(), unknownPID, plan); err != nil {
			return err
		}
	}
	return nil
}

func (t traffic) runOnce(ctx context.Context, b *bench, plan load.Plan) (sample report.Sample, err error) {
	work := func(ctx context.Context) (err error) {
		sample, err = measureLoad(ctx, b.server.Process.Pid, plan, max(t.uploads, 1))
		return err
	}
	var lag time.Duration
	sent := &tally{steps: int64(max(t.uploads, 1) * stride)}
	switch {
	case t.uploads > 0:
		plan.Calls[0].Answered = &sent.answered
		lag, err = b.audit(ctx, sent, work)
	case t.steady:
		lag, err = b.audit(ctx, sent, func(ctx context.Context) error { return b.uploadBehind(ctx, plan.Duration, sent, work) })
	default:
		err = work(ctx)
	}
	sample.Lag, sample.Uploads = lag.Seconds(), sent.rate
	return sample, err
}

// uploadBehind runs work while uploads arrive at a steady rate.
func (b *bench) uploadBehind(ctx context.Context, d time.Duration, sent *tally, work func(context.Context) error) error {
	plan := b.plan(b.server.address, b.upload())
	plan.Duration, plan.Rate, plan.Calls[0].Answered = d, report.SteadyUploads, &sent.answered
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return work(ctx) })
	group.Go(func() error {
		result, err := load.Run(ctx, plan)
		sent.rate = float64(len(result.Latencies)) / result.Elapsed.Seconds()
		return err
	})
	return group.Wait()
}

// floor measures net/http answering steprank's request for the top 20 with fixed bytes.
func floor(size int) runner {
	return func(ctx context.Context, b *bench, name string) error {
		p, err := launch(ctx, b.program("baseline"), "fixed", strconv.Itoa(size))
		if err != nil {
			return err
		}
		defer p.kill()
		call := b.top20()
		call.Check = func(body []byte, _ int) error { return expect(len(body), size) }
		return b.loadOther(ctx, name, report.Floor, p.Process.Pid, b.plan(p.address, call))
	}
}

func (b *bench) plan(address string, calls ...load.Call) load.Plan {
	return load.Plan{Address: address, Calls: calls, Connections: b.Connections, Duration: b.duration()}
}

func (b *bench) loadOther(ctx context.Context, name string, system report.System, pid int, plan load.Plan) error {
	return b.warmAndRepeat(ctx, name, system, plan, func(plan load.Plan) (report.Sample, error) {
		return measureLoad(ctx, pid, plan, 1)
	})
}

func (b *bench) warmAndRepeat(ctx context.Context, name string, system report.System, plan load.Plan, run func(load.Plan) (report.Sample, error)) error {
	if err := awaitQuiet(ctx, plan.Duration); err != nil {
		return err
	}
	warmUp := plan
	if warmUp.Duration /= 5; warmUp.Duration >= 200*time.Millisecond {
		if _, err := run(warmUp); err != nil {
			return fmt.Errorf("%s: %w", system, err)
		}
	}
	return b.repeat(name, system, func() (report.Sample, error) { return run(plan) })
}

func measureLoad(ctx context.Context, pid int, plan load.Plan, unitsEach int) (report.Sample, error) {
	m := startMeter(pid)
	result, err := load.Run(ctx, plan)
	units := len(result.Latencies) * unitsEach
	sample := m.stop(units)
	sample.Rate = float64(units) / result.Elapsed.Seconds() // Connecting is not part of the run.
	sample.P50, sample.P99 = percentiles(result.Latencies)
	return sample, err
}
