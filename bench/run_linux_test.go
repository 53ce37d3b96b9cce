package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/alecthomas/kong"

	"steprank/bench/internal/report"
	"steprank/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// runTiny returns the workloads that a very short benchmark has figures for.
func runTiny(t *testing.T, storage testbed.Storage, workloads ...string) []string {
	t.Helper()
	saved := filepath.Join(t.TempDir(), "results.json")
	var cli commands
	_, err := kong.Must(&cli).Parse(slices.Concat(storage, workloads, []string{
		"--users=1000", "--seconds=0.05", "--runs=1", "--connections=4", "--subscribers=15",
		"--binary", testbed.Binary(t), "--save", saved,
	}))
	testbed.Must(t, err)
	testbed.Must(t, cli.Run.Run(t.Context()))

	text, err := os.ReadFile(saved)
	testbed.Must(t, err)
	var results report.Results
	testbed.Must(t, json.Unmarshal(text, &results))
	var measured []string
	for _, row := range results.Rows {
		if run := row.Runs[0]; run.P50 > 0 || run.Memory > 0 {
			measured = append(measured, row.Workload)
		}
	}
	return measured
}

func TestRun_MeasuresEveryWorkloadOnTheEmbeddedEngine(t *testing.T) {
	t.Parallel()
	for _, g := range catalogue() {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			measured := runTiny(t, testbed.Embedded(t), g.name)
			for _, w := range g.workloads {
				if !slices.Contains(measured, w.name) {
					t.Errorf("no figures for %s", w.name)
				}
			}
		})
	}
}

func TestRun_ReusesABoardOnServers(t *testing.T) {
	t.Parallel()
	storage := slices.Concat(testbed.OnStores(t), testbed.Embedded(t))
	if got, want := runTiny(t, storage, "upload"), []string{"import", "upload"}; !slices.Equal(got, want) {
		t.Errorf("first measured %v, want %v", got, want)
	}
	if got, want := runTiny(t, storage, "deep-page"), []string{"deep-page"}; !slices.Equal(got, want) {
		t.Errorf("then measured %v, want %v", got, want)
	}
}
