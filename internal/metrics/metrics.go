// Package metrics names what a server shows at /metrics. No label holds anything that a caller sent.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const (
	prefix = "steprank_"
	// maxScrapes bounds the work that a public endpoint can be made to do.
	maxScrapes = 4
)

// Metrics holds one server's figures.
type Metrics struct {
	registry *prometheus.Registry
	new      promauto.Factory

	errors, disconnects    *prometheus.CounterVec
	uploads                prometheus.Counter
	commitTime, commitSize prometheus.Histogram
}

// New returns Metrics with every count at zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m := &Metrics{registry: registry, new: promauto.With(registry)}
	m.countAPI()
	m.countCommits()
	return m
}

// Handler serves the figures in Prometheus's format.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
}

func (m *Metrics) gauge(name, help string, labels prometheus.Labels, value func() float64) {
	m.new.NewGaugeFunc(prometheus.GaugeOpts{Name: prefix + name, Help: help, ConstLabels: labels}, value)
}

func (m *Metrics) total(name, help string, value func() int64) {
	m.new.NewCounterFunc(prometheus.CounterOpts{Name: prefix + name, Help: help}, func() float64 { return float64(value()) })
}

// totalBy starts each known value at zero, or a rate would miss its first event.
func (m *Metrics) totalBy(name, help, label string, known ...string) *prometheus.CounterVec {
	counters := m.new.NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, []string{label})
	for _, value := range known {
		counters.WithLabelValues(value)
	}
	return counters
}

func (m *Metrics) histogram(name, help string, buckets []float64) prometheus.Histogram {
	return m.new.NewHistogram(prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: buckets})
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
