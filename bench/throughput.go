package main

import (
	"cmp"
	"context"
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
	rivals := []rival{{b.server.engine, plan, func(plan load.Plan) (report.Sample, error) { return t.runOnce(ctx, b, plan) }}}
	if t.onPeer != nil {
		for _, p := range b.peers {
			if call := t.onPeer(p); call.Write != nil {
				plan.Address, plan.Calls = p.address(), []load.Call{call}
				rivals = append(rivals, other(ctx, p.system(), unknownPID, plan))
			}
		}
	}
	if err := b.race(ctx, name, rivals...); err != nil {
		return err
	}
	return b.eraseGuests(ctx)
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
		return b.race(ctx, name, other(ctx, report.Floor, p.Process.Pid, b.plan(p.address, call)))
	}
}

func (b *bench) plan(address string, calls ...load.Call) load.Plan {
	return load.Plan{Address: address, Calls: calls, Connections: b.Connections, Duration: b.duration()}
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
