package main

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"steprank/bench/internal/report"
)

// unknownPID stands for a peer, whose process the benchmark does not know.
const unknownPID = 0

// usage is seconds of CPU since a start, and resident bytes. What cannot be read stays 0, and shows as an empty cell.
type usage struct{ cpu, memory float64 }

func usageOf(pid int) usage {
	if process, err := procfs.NewProc(pid); err == nil {
		if stat, err := process.Stat(); err == nil {
			return usage{stat.CPUTime(), float64(stat.ResidentMemory())}
		}
	}
	return usage{}
}

// othersCPU is the CPU time of everything on the machine but this process.
func othersCPU() float64 {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return 0
	}
	stat, err := fs.Stat()
	if err != nil {
		return 0
	}
	t := stat.CPUTotal
	return t.User + t.Nice + t.System + t.IRQ + t.SoftIRQ - usageOf(os.Getpid()).cpu
}

// A meter follows a server through one run.
type meter struct {
	pid           int
	began         time.Time
	cpu, othersAt float64
	stopped       chan struct{}
	peak          chan float64
}

func startMeter(pid int) *meter {
	m := &meter{pid, time.Now(), usageOf(pid).cpu, othersCPU(), make(chan struct{}), make(chan float64)}
	go func() {
		peak := 0.0
		for ticks := time.Tick(100 * time.Millisecond); ; {
			peak = max(peak, usageOf(pid).memory)
			select {
			case <-ticks:
			case <-m.stopped:
				m.peak <- peak
				return
			}
		}
	}()
	return m
}

// stop shares what was used among the units of work that were done.
func (m *meter) stop(units int) report.Sample {
	n := float64(max(units, 1))
	close(m.stopped)
	return report.Sample{
		Rate:       float64(units) / time.Since(m.began).Seconds(),
		CPU:        (usageOf(m.pid).cpu - m.cpu) / n,
		MachineCPU: max(othersCPU()-m.othersAt, 0) / n,
		Memory:     <-m.peak,
	}
}

func percentiles(latencies []time.Duration) (p50, p99 float64) {
	if len(latencies) == 0 {
		return 0, 0
	}
	slices.Sort(latencies)
	return latencies[len(latencies)/2].Seconds(), latencies[len(latencies)*99/100].Seconds()
}

// awaitQuiet keeps one system from paying for another's compaction or vacuum. It waits up to limit.
func awaitQuiet(ctx context.Context, limit time.Duration) error {
	const window, busyCores = 250 * time.Millisecond, 0.15
	for ; limit >= window; limit -= window {
		before := othersCPU()
		if err := pause(ctx, window); err != nil || othersCPU()-before < busyCores*window.Seconds() {
			return err
		}
	}
	return nil
}
