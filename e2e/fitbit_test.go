package e2e

import (
	"encoding/csv"
	"os"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"steprank/internal/testbed"
	"steprank/internal/testbed/traffic"
)

func TestFitbitReplay_EachRowSentTwiceEqualsAPlainSort(t *testing.T) {
	uploads := readHourlySteps(t)
	days := map[string]map[string]int{}
	for _, u := range uploads {
		if days[u.Day] == nil {
			days[u.Day] = map[string]int{}
		}
		days[u.Day][u.User] += u.Steps
	}
	if len(uploads) != 22099 || len(days) != 31 {
		t.Fatalf("read %d rows on %d days, want 22099 on 31", len(uploads), len(days))
	}

	testbed.OnBothEngines(t, func(t *testing.T, storage testbed.Storage) {
		server := testbed.Serve(t, storage)
		senders, ctx := errgroup.WithContext(t.Context())
		senders.SetLimit(32)
		for _, u := range uploads {
			// The two copies race each other on different connections.
			for range 2 {
				senders.Go(func() error {
					_, err := u.Send(ctx, server.Client)
					return err
				})
			}
		}
		testbed.Must(t, senders.Wait())

		for day, totals := range days {
			traffic.AwaitRanking(t, server.Client, day, totals)
		}
	})
}

func readHourlySteps(t *testing.T) []traffic.Upload {
	t.Helper()
	file, err := os.Open(testbed.SharedData(t, "fitbit-hourly.csv"))
	testbed.Must(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	testbed.Must(t, err)

	var uploads []traffic.Upload
	for _, row := range rows[1:] {
		day, err := time.Parse("1/2/2006", row[1])
		testbed.Must(t, err)
		steps, err := strconv.Atoi(row[3])
		testbed.Must(t, err)
		uploads = append(uploads, traffic.Upload{User: row[0], Day: day.Format(time.DateOnly), ID: row[1] + "T" + row[2], Steps: steps})
	}
	return uploads
}
