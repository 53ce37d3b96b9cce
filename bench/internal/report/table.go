package report

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// promisedLag is how many seconds an upload may take to show on lists.
const promisedLag = 2

// WriteTable writes the results as a Markdown table that is also aligned for a terminal.
func (r Results) WriteTable(w io.Writer) error {
	lines := [][]string{
		{"Workload", "System", "A second", "Spread", "p50", "p99", "CPU", "Machine CPU", "Memory", "Notes"},
		strings.Fields("--- --- --: --: --: --: --: --: --: ---"),
	}
	for _, row := range r.Rows {
		lines = append(lines, r.cells(row))
	}
	table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	fmt.Fprintf(table, "%s users, %d connections, %s subscribers, runs of %g s, %d cores\n\n",
		number(float64(r.Users)), r.Connections, number(float64(r.Subscribers)), r.Seconds, r.Cores)
	for _, cells := range lines {
		fmt.Fprintf(table, "| %s |\n", strings.Join(cells, "\t| "))
	}
	return table.Flush()
}

func (r Results) cells(row Row) []string {
	cell := func(of figure, format func(float64) string) string {
		if row.median(of) == 0 {
			return ""
		}
		return format(row.median(of))
	}
	return []string{
		row.Workload, string(row.System), cell(rate, number), spreadCell(row),
		cell(p50, duration), cell(p99, duration), cell(cpu, duration), cell(machineCPU, duration),
		cell(memory, size), strings.Join(r.notes(row), "; "),
	}
}

func spreadCell(row Row) string {
	switch {
	case len(row.Runs) < 2:
		return ""
	case row.median(rate) == 0:
		return fmt.Sprintf("±%.0f%%", 100*row.spread(p50))
	}
	return fmt.Sprintf("±%.0f%%", 100*row.spread(rate))
}

func (r Results) notes(row Row) []string {
	var notes []string
	for _, v := range r.verdicts(row) {
		notes = append(notes, v.String())
	}
	judged := len(notes) > 0
	if !judged && row.median(delivered) > 0 {
		notes = append(notes, percent(row.lowest(delivered))+" delivered")
	}
	if !judged && row.median(memoryEach) > 0 {
		notes = append(notes, "each "+size(row.median(memoryEach)))
	}
	if rate := row.median(uploads); rate > 0 {
		// The last answers come after the run's end, which takes a little off the rate.
		notes = append(notes, verdict{number(rate) + " uploads a second", number(SteadyUploads), rate >= 0.98*SteadyUploads}.String())
	}
	if row.highest(lag) > promisedLag {
		notes = append(notes, "THE REFRESH FELL BEHIND, by up to "+duration(row.highest(lag)))
	}
	return notes
}

func number(n float64) string {
	return message.NewPrinter(language.English).Sprintf("%.0f", n)
}

// percent rounds down, so that 100% means all.
func percent(share float64) string {
	return fmt.Sprintf("%g%%", math.Floor(share*1000)/10)
}

func duration(seconds float64) string {
	switch {
	case seconds >= 1:
		return fmt.Sprintf("%.2f s", seconds)
	case seconds >= 1e-3:
		return fmt.Sprintf("%.1f ms", seconds*1e3)
	}
	return fmt.Sprintf("%.1f µs", seconds*1e6)
}

func size(bytes float64) string {
	if bytes >= 1e6 {
		return number(bytes/1e6) + " MB"
	}
	return fmt.Sprintf("%.1f KB", bytes/1e3)
}
