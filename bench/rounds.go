package main

import (
	"context"
	"fmt"
	"time"

	"steprank/bench/internal/load"
	"steprank/bench/internal/report"
)

// A rival is one system, and how to put a load on it.
type rival struct {
	system report.System
	plan   load.Plan
	run    func(load.Plan) (report.Sample, error)
}

// other is a rival that is not steprank.
func other(ctx context.Context, system report.System, pid int, plan load.Plan) rival {
	return rival{system, plan, func(plan load.Plan) (report.Sample, error) { return measureLoad(ctx, pid, plan, 1) }}
}

// race adds a row for each rival. They take turns, so that a machine whose speed drifts favours none.
func (b *bench) race(ctx context.Context, workload string, rivals ...rival) error {
	rows := make([]report.Row, len(rivals))
	for round := range b.Runs {
		for i, r := range rivals {
			rows[i].Workload, rows[i].System = workload, r.system
			if err := addRun(&rows[i], func() (report.Sample, error) { return r.takeTurn(ctx, round == 0) }); err != nil {
				return err
			}
		}
	}
	b.results.Rows = append(b.results.Rows, rows...)
	return nil
}

func (r rival) takeTurn(ctx context.Context, cold bool) (report.Sample, error) {
	if err := awaitQuiet(ctx, r.plan.Duration); err != nil {
		return report.Sample{}, err
	}
	warmUp := r.plan
	if warmUp.Duration /= 5; cold && warmUp.Duration >= 200*time.Millisecond {
		if _, err := r.run(warmUp); err != nil {
			return report.Sample{}, err
		}
	}
	return r.run(r.plan)
}

// repeat adds a row of --runs runs of one system.
func (b *bench) repeat(workload string, system report.System, run func() (report.Sample, error)) error {
	row := report.Row{Workload: workload, System: system}
	for range b.Runs {
		if err := addRun(&row, run); err != nil {
			return err
		}
	}
	b.results.Rows = append(b.results.Rows, row)
	return nil
}

func addRun(row *report.Row, run func() (report.Sample, error)) error {
	sample, err := run()
	if err != nil {
		return fmt.Errorf("%s: %w", row.System, err)
	}
	row.Runs = append(row.Runs, sample)
	progress(fmt.Sprintf("%s, %s, run %d: %.0f a second, p99 %.1f ms", row.Workload, row.System, len(row.Runs), sample.Rate, sample.P99*1e3))
	return nil
}
