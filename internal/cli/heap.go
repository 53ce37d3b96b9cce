package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	gcPercent    = 40
	ballastBytes = 128 << 20
)

// paceCollector has garbage collected after about 50 MB plus 40% of the live heap, until the
// returned function is called. Go's default of 100% would double the embedded engine's cache, yet collect
// many times a second on the three stores, where little is live. GOGC or GOMEMLIMIT takes precedence.
func paceCollector() (done func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	debug.SetGCPercent(gcPercent)
	// The runtime has no setting for a least amount. This counts as live, but is never touched and so takes no memory.
	ballast := make([]byte, ballastBytes)
	return func() { runtime.KeepAlive(ballast) }
}
