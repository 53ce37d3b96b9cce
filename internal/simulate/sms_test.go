package simulate_test

import (
	"log/slog"
	"testing"
	"time"

	"steprank/internal/simulate"
	"steprank/internal/smslog"
	"steprank/internal/store/pebble"
	"steprank/internal/testbed"
)

func TestSMS_HistoryShowsEveryResultAndTicksAddToIt(t *testing.T) {
	db, err := pebble.Open(t.TempDir(), slog.New(slog.DiscardHandler))
	testbed.Must(t, err)
	defer db.Close()
	start := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	now := start
	clock := func() time.Time { return now }
	log := smslog.New(pebble.NewSMS(db), smslog.Options{Now: clock})
	defer log.Close()
	count := func(begin time.Time) (days int, sum smslog.Counts) {
		found, err := log.DailyCounts(t.Context(), smslog.Selection{Begin: begin, End: now}, time.UTC)
		testbed.Must(t, err)
		for _, day := range found {
			for delivery, n := range day.Counts.All() {
				sum[delivery] += n
			}
		}
		return len(found), sum
	}

	sms := simulate.NewSMS(log, clock)
	testbed.Must(t, sms.History())
	days, past := count(time.Time{})
	for delivery, n := range past {
		if n == 0 || days < 90 {
			t.Errorf("%d days of history hold %d %s", days, n, smslog.Delivery(delivery))
		}
	}
	for range 40 {
		now = now.Add(time.Second)
		testbed.Must(t, sms.Tick())
	}
	if _, live := count(start); live[smslog.Pending] == 0 || live[smslog.Delivered] == 0 {
		t.Errorf("40 ticks gave %v", live)
	}
}
