package e2e

import (
	"strings"
	"testing"
	"time"

	"steprank/internal/testbed"
	"steprank/internal/testbed/traffic"
)

func TestKillUnderLoad_KeepsEveryAcknowledgedUploadOnce(t *testing.T) {
	testbed.OnBothEngines(t, func(t *testing.T, storage testbed.Storage) {
		zone, day := traffic.Noon()
		server := testbed.Serve(t, storage, "--timezone", zone)
		traffic.WatchBoards(t, server.Client).Await(t, 1, 0)
		load := traffic.Load{Servers: []testbed.Client{server.Client}, Workers: 32, Pace: 10 * time.Millisecond}
		steps := traffic.StartSteps(t, load, day, 300)

		for range 3 {
			steps.Await(t, 500, 0)
			server.Kill()
			server.Start()
		}
		steps.Await(t, 100, 0)

		steps.Verify(t)
		if steps.Failed(0) == 0 {
			t.Error("no kill interrupted an upload")
		}
	})
}

func TestSIGTERMUnderLoad_ExitsCleanlyAndKeepsEveryUpload(t *testing.T) {
	testbed.OnBothEngines(t, func(t *testing.T, storage testbed.Storage) {
		zone, day := traffic.Noon()
		server := testbed.Serve(t, storage, "--timezone", zone)
		load := traffic.Load{Servers: []testbed.Client{server.Client}, Workers: 16, Pace: 10 * time.Millisecond}
		steps := traffic.StartSteps(t, load, day, 50)
		steps.Await(t, 200, 0)

		if code := server.Stop(); code != 0 {
			t.Errorf("exit code %d, want 0", code)
		}
		server.Start()
		steps.Verify(t)
	})
}

func TestSecondServerOnOneFolder_IsRefusedAndTheFirstCarriesOn(t *testing.T) {
	t.Parallel()
	storage := testbed.Embedded(t)
	first := testbed.Serve(t, storage)

	wantRefusedAtStart(t, storage, storage.Flag("--data"), "another steprank process")

	first.Must(t, `mutation { uploadSteps(userId: "a", day: "2020-01-01", stepCount: 7) { id } }`, nil, nil)
	traffic.AwaitRanking(t, first.Client, "2020-01-01", map[string]int{"a": 7})
}

// wantRefusedAtStart returns what a server that would not start has said.
func wantRefusedAtStart(t *testing.T, storage testbed.Storage, phrases ...string) string {
	t.Helper()
	server := testbed.Launch(t, nil, storage)
	if code := server.Wait(); code != 1 {
		t.Errorf("exit code %d, want 1", code)
	}
	for _, phrase := range phrases {
		if !strings.Contains(server.Stderr(), phrase) {
			t.Errorf("the message lacks %q", phrase)
		}
	}
	return server.Stderr()
}
