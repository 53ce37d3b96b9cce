package report_test

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"steprank/bench/internal/report"
)

func row(workload string, system report.System, rates ...float64) report.Row {
	r := report.Row{Workload: workload, System: system}
	for _, rate := range rates {
		r.Runs = append(r.Runs, report.Sample{Rate: rate})
	}
	return r
}

func TestTable_PutsEachTargetBesideItsFigure(t *testing.T) {
	upload := row("upload", report.Embedded, 33_000, 27_000, 30_000)
	upload.Runs[1].Lag = 2.5
	results := report.Results{Rows: []report.Row{
		upload, row("upload", report.Podium, 10_000), row(report.SmallFloor, report.Floor, 120_000),
		{Workload: "push", System: report.Embedded, Runs: []report.Sample{{CPU: 20e-6, MemoryEach: 31e3, Delivered: 0.9999}}},
		{Workload: report.StockPush, System: report.Stock, Runs: []report.Sample{{CPU: 1e-3}}},
	}}
	var table strings.Builder
	if err := results.WriteTable(&table); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"30,000", "±10%", "3.00× podium (target 2.5)", "0.25× net/http (MISSES 0.3)", "FELL BEHIND, by up to 2.50 s",
		"99.9% delivered (MISSES 100%)", "each 31.0 KB (MISSES 30.0 KB)", "50.0× less CPU than gqlgen (target 40)",
	} {
		if !strings.Contains(table.String(), want) {
			t.Errorf("no %q in\n%s", want, &table)
		}
	}
}

func TestChart_DrawsBarsInProportionAcrossResults(t *testing.T) {
	var svg strings.Builder
	err := report.WriteChart(&svg, []report.Results{
		{Rows: []report.Row{row("upload", report.Embedded, 800), row("upload", report.Podium, 200)}},
		{Rows: []report.Row{row("upload", report.Servers, 400), row("upload", report.Podium, 300)}},
	})
	if err != nil {
		t.Fatal(err)
	}
	var chart struct {
		Bars []struct {
			Width float64 `xml:"width,attr"`
		} `xml:"g>rect"`
	}
	if err := xml.Unmarshal([]byte(svg.String()), &chart); err != nil {
		t.Fatal(err)
	}
	var shares []float64
	for _, bar := range chart.Bars {
		shares = append(shares, bar.Width/chart.Bars[0].Width)
	}
	if want := []float64{1, 0.5, 0.25}; !slices.Equal(shares, want) {
		t.Errorf("bars are %v of the first, want %v", shares, want)
	}
}

func TestChart_RefusesBoardsOfDifferentSizes(t *testing.T) {
	rows := []report.Row{row("upload", report.Embedded, 1)}
	if report.WriteChart(&strings.Builder{}, []report.Results{{Users: 1, Rows: rows}, {Users: 2, Rows: rows}}) == nil {
		t.Error("drew them on one chart")
	}
}
