package report

import "fmt"

// The workloads that others are compared with.
const (
	SmallFloor = "floor-1k"
	LargeFloor = "floor-10k"
	StockPush  = "push-stock"
)

// SteadyUploads is the rate of the uploads that some workloads have behind them.
const SteadyUploads = 5000

// A multiple is a target for the rate, as a factor of another system's in the same benchmark.
type multiple struct {
	factor float64
	system System
}

func multiples(workload string, engine System) []multiple {
	both := map[string][]multiple{
		"top-200": {{12, Podium}, {0.68, Floor}},
		"top-20":  {{5, Podium}, {0.61, Floor}},
	}[workload]
	return append(both, map[System]map[string][]multiple{
		Embedded: {
			"upload":    {{2.5, Podium}, {0.30, Floor}},
			"own-rank":  {{2.5, Podium}, {0.36, Floor}},
			"around":    {{2, Podium}, {0.19, Floor}},
			"deep-page": {{2, Podium}, {0.23, Floor}},
		},
		Servers: {
			"upload":     {{3, Nakama}},
			"upload-256": {{1.5, Podium}},
			"own-rank":   {{2, Podium}},
			"around":     {{2, Nakama}},
			"deep-page":  {{0.7, Podium}},
		},
	}[engine][workload]...)
}

// A verdict is a figure beside its target.
type verdict struct {
	figure, target string
	met            bool
}

func (v verdict) String() string {
	if v.met {
		return fmt.Sprintf("%s (target %s)", v.figure, v.target)
	}
	return fmt.Sprintf("%s (MISSES %s)", v.figure, v.target)
}

func (r Results) verdicts(row Row) []verdict {
	if row.System != Embedded && row.System != Servers {
		return nil
	}
	switch row.Workload {
	case "push":
		return r.pushVerdicts(row)
	case "freshness":
		return []verdict{atMost("p99 ", row.median(p99), 1.5, duration)}
	case "start", "ban-leader":
		return []verdict{atMost("slowest ", row.highest(p99), 2, duration)}
	case "memory":
		return []verdict{atMost("peak ", row.highest(memory), 350e6, size)}
	}
	var verdicts []verdict
	for _, m := range multiples(row.Workload, row.System) {
		if other, ok := r.find(counterpart(row.Workload, m.system), m.system); ok {
			got := row.median(rate) / other.median(rate)
			verdicts = append(verdicts, verdict{fmt.Sprintf("%.2f× %s", got, m.system), fmt.Sprint(m.factor), got >= m.factor})
		}
	}
	return verdicts
}

func counterpart(workload string, system System) string {
	switch {
	case system != Floor:
		return workload
	case workload == "top-200":
		return LargeFloor
	}
	return SmallFloor
}

func (r Results) pushVerdicts(row Row) []verdict {
	verdicts := []verdict{
		{percent(row.lowest(delivered)) + " delivered", "100%", row.lowest(delivered) == 1},
		atMost("each ", row.median(memoryEach), 30e3, size),
	}
	if stock, ok := r.find(StockPush, Stock); ok {
		got := stock.median(cpu) / row.median(cpu)
		verdicts = append(verdicts, verdict{fmt.Sprintf("%.1f× less CPU than %s", got, Stock), "40", got >= 40})
	}
	return verdicts
}

func atMost(label string, got, limit float64, format func(float64) string) verdict {
	return verdict{label + format(got), format(limit), got <= limit}
}
