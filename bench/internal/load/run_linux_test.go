package load_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"steprank/bench/internal/load"
)

// planFor posts to a server that runs handler, and expects want in answer.
func planFor(t *testing.T, want string, handler http.HandlerFunc) load.Plan {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	call := load.Call{
		Write: func(r *load.Request) int {
			r.Method, r.Path, r.Body = http.MethodPost, append(r.Path, '/'), append(r.Body, want...)
			return 0
		},
		Check: func(body []byte, _ int) error {
			if string(body) != want {
				return errors.New("not what was sent")
			}
			return nil
		},
	}
	return load.Plan{Address: server.Listener.Addr().String(), Calls: []load.Call{call}, Connections: 3}
}

func TestRun_ReadsEveryAnswerWhetherSizedOrChunked(t *testing.T) {
	for _, size := range []int{1, 20_000} {
		var served atomic.Int64
		plan := planFor(t, strings.Repeat(`{"a":0}`, size), func(w http.ResponseWriter, r *http.Request) {
			served.Add(1)
			body, _ := io.ReadAll(r.Body)
			_, _ = w.Write(body[:3])
			_, _ = w.Write(body[3:])
		})
		plan.Duration = 50 * time.Millisecond
		result, err := load.Run(t.Context(), plan)
		if err != nil {
			t.Fatal(err)
		}
		if got := int64(len(result.Latencies)); got == 0 || got != served.Load() {
			t.Errorf("counted %d answers of %d objects, and the server gave %d", got, size, served.Load())
		}
	}
}

func TestRun_StopsAtOneBadAnswerAmongGoodOnes(t *testing.T) {
	const good = `{"data":{"page":[{},{}]}}`
	for name, bad := range map[string]struct {
		status int
		body   string
	}{
		"errors with status 200": {http.StatusOK, `{"errors":[{"extensions":{}},{}]}`},
		"a short page":           {http.StatusOK, `{"data":{"page":[{}]}}`},
		"another status":         {http.StatusServiceUnavailable, good},
	} {
		t.Run(name, func(t *testing.T) {
			var served atomic.Int64
			plan := planFor(t, good, func(w http.ResponseWriter, _ *http.Request) {
				body := good
				if served.Add(1) == 20 {
					w.WriteHeader(bad.status)
					body = bad.body
				}
				_, _ = io.WriteString(w, body)
			})
			plan.Duration = time.Minute
			if _, err := load.Run(t.Context(), plan); err == nil || !strings.Contains(err.Error(), bad.body) {
				t.Errorf("got %v, want an error that shows %s", err, bad.body)
			}
		})
	}
}

func TestRun_KeepsToItsRate(t *testing.T) {
	plan := planFor(t, "{}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") })
	plan.Duration, plan.Rate = 100*time.Millisecond, 100
	result, err := load.Run(t.Context(), plan)
	if n := len(result.Latencies); err != nil || n < 1 || n > 11 {
		t.Errorf("sent %d requests (%v), want 1 to 11", n, err)
	}
}
