package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"steprank/internal/ranking"
)

func (m *Metrics) countCommits() {
	m.uploads = m.new.NewCounter(prometheus.CounterOpts{Name: prefix + "uploads_total", Help: "Uploads and corrections committed."})
	m.commitTime = m.histogram("commit_duration_seconds", "Time to commit one batch of uploads.",
		prometheus.ExponentialBuckets(0.00025, 2, 16))
	m.commitSize = m.histogram("commit_batch_size", "Uploads in one commit.",
		prometheus.ExponentialBuckets(1, 2, 12))
}

// Committed is for steps.Config.OnCommit.
func (m *Metrics) Committed(writes int, took time.Duration) {
	m.uploads.Add(float64(writes))
	m.commitSize.Observe(float64(writes))
	m.commitTime.Observe(took.Seconds())
}

// WatchRanking adds the figures of the refresh. stores names the board stores, if any. Call it once.
func (m *Metrics) WatchRanking(board *ranking.Leaderboard, refresher *ranking.Refresher, stores ...string) {
	started := time.Now()
	m.gauge("refresh_age_seconds", "Age of this server's newest board.", nil, func() float64 {
		if at := board.RefreshedAt(); !at.IsZero() {
			return time.Since(at).Seconds()
		}
		return time.Since(started).Seconds()
	})
	m.gauge("refresh_backlog", "Changes that this server's last refresh found waiting.", nil,
		func() float64 { return float64(refresher.Backlog()) })
	m.gauge("leader", "1 on the server that runs the refresh.", nil,
		func() float64 { return oneIf(refresher.Leading()) })
	for _, source := range append([]string{ranking.SourceRefresh}, stores...) {
		m.gauge("board_source", "1 for where this server's newest board came from.", prometheus.Labels{"source": source},
			func() float64 { return oneIf(board.Source() == source) })
	}
}

// WatchStore adds whether a store is answering. up must not block.
func (m *Metrics) WatchStore(name string, up func() bool) {
	m.gauge("store_up", "1 while a store answers.", prometheus.Labels{"store": name}, func() float64 { return oneIf(up()) })
}
