// Package report turns measurements into a table, with each target beside its figure, and a chart.
package report

import "slices"

// A System is what a row measured.
type System string

// Embedded and Servers are steprank's two engines. The rest are what it is compared with.
const (
	Embedded System = "embedded"
	Servers  System = "servers"
	Podium   System = "podium"
	Nakama   System = "nakama"
	Floor    System = "net/http"
	Stock    System = "gqlgen"
)

// A Sample is one run of one workload. Times are in seconds, and 0 means not measured.
type Sample struct {
	Rate       float64 `json:"rate,omitempty"` // requests, uploads or pushes a second
	P50        float64 `json:"p50,omitempty"`
	P99        float64 `json:"p99,omitempty"`
	CPU        float64 `json:"cpu,omitempty"`        // the server's, for each unit of the rate
	MachineCPU float64 `json:"machineCpu,omitempty"` // likewise, of everything but the load generator
	Memory     float64 `json:"memory,omitempty"`     // the server's highest resident size, in bytes
	MemoryEach float64 `json:"memoryEach,omitempty"` // what each subscriber added to it
	Delivered  float64 `json:"delivered,omitempty"`  // the share of pushes that arrived
	Uploads    float64 `json:"uploads,omitempty"`    // a second, behind the work that was measured
	Lag        float64 `json:"lag,omitempty"`        // the longest that an answered upload went unshown
}

// A Row is every run of one workload on one system.
type Row struct {
	Workload string   `json:"workload"`
	System   System   `json:"system"`
	Runs     []Sample `json:"runs"`
}

// Results are the rows of one benchmark, and the settings that they share.
type Results struct {
	Users       int     `json:"users"`
	Connections int     `json:"connections"`
	Subscribers int     `json:"subscribers"`
	Seconds     float64 `json:"seconds"`
	Cores       int     `json:"cores"`
	Rows        []Row   `json:"rows"`
}

func (r Results) find(workload string, system System) (Row, bool) {
	for _, row := range r.Rows {
		if row.Workload == workload && row.System == system {
			return row, true
		}
	}
	return Row{}, false
}

type figure func(Sample) float64

func rate(s Sample) float64       { return s.Rate }
func p50(s Sample) float64        { return s.P50 }
func p99(s Sample) float64        { return s.P99 }
func cpu(s Sample) float64        { return s.CPU }
func machineCPU(s Sample) float64 { return s.MachineCPU }
func memory(s Sample) float64     { return s.Memory }
func memoryEach(s Sample) float64 { return s.MemoryEach }
func delivered(s Sample) float64  { return s.Delivered }
func uploads(s Sample) float64    { return s.Uploads }
func lag(s Sample) float64        { return s.Lag }

func (r Row) sorted(of figure) []float64 {
	values := make([]float64, len(r.Runs))
	for i, run := range r.Runs {
		values[i] = of(run)
	}
	slices.Sort(values)
	return values
}

func (r Row) lowest(of figure) float64  { return r.sorted(of)[0] }
func (r Row) highest(of figure) float64 { return r.sorted(of)[len(r.Runs)-1] }

func (r Row) median(of figure) float64 {
	values := r.sorted(of)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// spread is half the range of the runs, as a share of their median.
func (r Row) spread(of figure) float64 {
	return (r.highest(of) - r.lowest(of)) / 2 / r.median(of)
}
