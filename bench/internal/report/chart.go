package report

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/template"
)

//go:embed chart.svg.tmpl
var chartTemplate string

const (
	chartTop   = 64
	barStep    = 19
	groupGap   = 16
	longestBar = 400
)

type bar struct {
	Group, Name, Colour, Value string
	Y                          int
	Width                      float64
}

// WriteChart draws the rates of steprank and its peers as an SVG bar chart.
// Where several results hold the same row, the first is drawn.
func WriteChart(w io.Writer, results []Results) error {
	all := results[0]
	for _, r := range results[1:] {
		if r.Users != all.Users || r.Connections != all.Connections {
			return errors.New("the results differ in users or connections, so they cannot share a chart")
		}
		all.Rows = slices.Concat(all.Rows, r.Rows)
	}
	bars := all.bars()
	if len(bars) == 0 {
		return errors.New("the results hold none of the workloads that the peers run")
	}
	return template.Must(template.New("chart").Parse(chartTemplate)).Execute(w, map[string]any{
		"Settings": fmt.Sprintf("%s users, %d connections, %d cores shared with the load generator and the databases",
			number(float64(all.Users)), all.Connections, all.Cores),
		"Height": bars[len(bars)-1].Y + barStep + groupGap,
		"Bars":   bars,
	})
}

func (r Results) bars() []bar {
	groups := []struct{ workload, title string }{
		{"upload", "Upload"}, {"top-200", "Top 200"}, {"top-20", "Top 20"},
		{"own-rank", "Own rank"}, {"around", "20 around a user"}, {"deep-page", "Deep page of 20"},
	}
	series := []struct {
		system       System
		name, colour string
	}{
		{Embedded, "steprank, embedded", "#0b7a5c"}, {Servers, "steprank, on servers", "#5cbfa1"},
		{Podium, "Podium", "#7d8590"}, {Nakama, "Nakama", "#b8bfc7"},
	}
	var bars []bar
	y, fastest := chartTop, 0.0
	for _, group := range groups {
		title := group.title
		for _, s := range series {
			if row, ok := r.find(group.workload, s.system); ok {
				bars = append(bars, bar{title, s.name, s.colour, number(row.median(rate)), y, row.median(rate)})
				title, y, fastest = "", y+barStep, max(fastest, row.median(rate))
			}
		}
		if title == "" {
			y += groupGap
		}
	}
	for i := range bars {
		bars[i].Width *= longestBar / fastest
	}
	return bars
}
