// Command bench measures a real steprank server through its public API, beside the peers and
// baselines that its targets refer to. docs/performance.md describes the method.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"steprank/bench/internal/report"
)

type commands struct {
	Run   runCommand   `cmd:"" default:"withargs" help:"Run workloads and print a table. This is the default command."`
	List  listCommand  `cmd:"" help:"Describe the workloads."`
	Chart chartCommand `cmd:"" help:"Print an SVG chart of saved results."`
	CSV   csvCommand   `cmd:"" name:"csv" help:"Print the board's users and totals, for loading a peer's database directly."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	cli := kong.Parse(&commands{}, kong.Name("bench"), kong.BindTo(ctx, (*context.Context)(nil)))
	err := cli.Run()
	stop()
	cli.FatalIfErrorf(err)
}

type listCommand struct{}

func (listCommand) Run() error {
	list := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, group := range catalogue() {
		fmt.Fprintln(list, group.name)
		for _, w := range group.workloads {
			fmt.Fprintf(list, "  %s\t%s\n", w.name, w.about)
		}
	}
	return list.Flush()
}

type chartCommand struct {
	Files []string `arg:"" type:"existingfile" help:"Files written by --save, such as one for each engine."`
}

func (c chartCommand) Run() error {
	results := make([]report.Results, len(c.Files))
	for i, name := range c.Files {
		saved, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(saved, &results[i]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return report.WriteChart(os.Stdout, results)
}

type csvCommand struct {
	Users int `default:"5000000" help:"Users on the board."`
}

func (c csvCommand) Run() error {
	return writeCSV(os.Stdout, c.Users)
}

// progress goes to stderr, so that stdout holds the table alone.
func progress(words ...any) {
	fmt.Fprintln(os.Stderr, words...)
}
