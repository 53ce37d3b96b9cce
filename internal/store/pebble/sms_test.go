package pebble_test

import (
	"log/slog"
	"testing"

	"steprank/internal/smslog"
	"steprank/internal/store/pebble"
	"steprank/internal/store/storetest"
	"steprank/internal/testbed"
)

func TestSMS(t *testing.T) {
	storetest.RunSMS(t, func(t *testing.T) smslog.Store {
		db, err := pebble.Open(t.TempDir(), slog.New(slog.DiscardHandler))
		testbed.Must(t, err)
		t.Cleanup(func() { testbed.Must(t, db.Close()) })
		return pebble.NewSMS(db)
	})
}
