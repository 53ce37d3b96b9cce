package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	gcPercent  = 40
	ballastMiB = 112
)

// paceCollector has garbage collected after about 45 MB plus 40% of the live heap, until the
// returned function is called. Go's default of 100% would double the embedded engine's cache, yet collect
// many times a second on the three stores, where little is live. GOGC or GOMEMLIMIT takes precedence.
func paceCollector() (done func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	debug.SetGCPercent(gcPercent)
	// The runtime has no setting for a least amount. This counts as live, but is never touched and so takes no memory.
	// It comes in pieces because Go clears the whole of an allocation that reuses even one page.
	ballast := make([][]byte, ballastMiB)
	for i := range ballast {
		ballast[i] = make([]byte, 1<<20)
	}
	return func() { runtime.KeepAlive(ballast) }
}
