package server

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"steprank/internal/fault"
)

func TestReadyz_SaysWhatIsWrongWithoutADriversText(t *testing.T) {
	ok := func(context.Context) error { return nil }
	down := func(context.Context) error { return errors.New("dial user:password@db") }
	stale := func(context.Context) error { return fault.New(fault.Unavailable, "the board is 9s old") }
	hung := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	for _, c := range []struct {
		required, optional func(context.Context) error
		status             int
		body               string
	}{
		{ok, ok, 200, `{"status":"ready","checks":{"a":"ok","b":"ok"}}`},
		{ok, hung, 200, `{"status":"degraded","checks":{"a":"ok","b":"unavailable"}}`},
		{stale, down, 503, `{"status":"unready","checks":{"a":"the board is 9s old","b":"unavailable"}}`},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := httptest.NewRecorder()
			newReadiness([]Check{{Name: "a", Run: c.required}, {Name: "b", Optional: true, Run: c.optional}}).
				ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/readyz", nil))
			if got := strings.TrimSpace(w.Body.String()); w.Code != c.status || got != c.body {
				t.Errorf("got %d %s, want %d %s", w.Code, got, c.status, c.body)
			}
		})
	}
}

func TestOrigins_AMalformedOneIsRefused(t *testing.T) {
	for _, origin := range []string{"", "app.example.com", "https://app.example.com/path", "https://"} {
		if _, err := newOrigins([]string{origin}); err == nil {
			t.Errorf("%q was taken for an origin", origin)
		}
	}
}
