package server

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"steprank/internal/fault"
)

// checkTimeout is under the second that Kubernetes allows a probe by default.
const checkTimeout = 800 * time.Millisecond

// Check is one line of /readyz.
type Check struct {
	Name string
	// Optional says that the server can do its job while this check fails.
	Optional bool
	// Run returns nil if all is well, and returns when ctx ends. /readyz is
	// public, so it shows a fault.Error's message but no other error's text.
	Run func(ctx context.Context) error
}

type report struct {
	// Status is "ready", "degraded" or "unready".
	Status string            `json:"status"`
	Checks map[string]string `json:"checks"`
}

type readiness struct {
	checks []Check
	// Probes that arrive together share one round, so that they cannot flood the stores.
	round singleflight.Group
}

func newReadiness(checks []Check) *readiness { return &readiness{checks: checks} }

func (rd *readiness) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	shared, _, _ := rd.round.Do("", func() (any, error) { return rd.check(context.WithoutCancel(r.Context())), nil })
	rep, _ := shared.(report)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	if rep.Status == "unready" {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	// A client that has gone cannot be told so.
	_ = json.NewEncoder(w).Encode(rep)
}

func (rd *readiness) check(ctx context.Context) report {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	errs := make([]error, len(rd.checks))
	var running sync.WaitGroup
	for i, check := range rd.checks {
		running.Go(func() { errs[i] = check.Run(ctx) })
	}
	running.Wait()

	rep := report{Status: "ready", Checks: map[string]string{}}
	for i, check := range rd.checks {
		rep.Checks[check.Name] = describe(errs[i])
		switch {
		case errs[i] == nil:
		case !check.Optional:
			rep.Status = "unready"
		case rep.Status == "ready":
			rep.Status = "degraded"
		}
	}
	return rep
}

func describe(err error) string {
	switch fault.CodeOf(err) {
	case "":
		return "ok"
	case fault.Internal:
		return "unavailable"
	default:
		return fault.Public(err).Message
	}
}

func alive(w http.ResponseWriter, _ *http.Request) {
	// A client that has gone cannot be told so.
	_, _ = io.WriteString(w, "ok\n")
}
