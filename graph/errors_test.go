package graph

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"steprank/internal/fault"
)

func TestPresenter_LogsAnOutageWithoutFlooding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		p := newPresenter(slog.New(slog.NewTextHandler(&log, nil)))
		for range 2500 {
			_ = p.Present(t.Context(), fault.ReadFailed("MySQL", errors.New("connection refused")))
			_ = p.Present(t.Context(), fault.New(fault.BadInput, "the caller's mistake"))
			_ = p.Present(t.Context(), context.Canceled)
			time.Sleep(10 * time.Millisecond)
		}
		_ = p.Present(t.Context(), errors.New("a bug"))

		text := log.String()
		if strings.Count(text, "\n") != 4 || strings.Count(text, "connection refused") != 3 ||
			!strings.Contains(text, "a bug") || !strings.Contains(text, "since_last_line=1000") {
			t.Errorf("25 seconds of failures logged:\n%s", text)
		}
	})
}
