package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"steprank/bench/internal/report"
)

type runCommand struct {
	Workloads []string `arg:"" default:"rates,promises" help:"Workloads or groups from 'bench list', or 'all'."`

	Users       int     `default:"5000000" help:"Users on the board."`
	Seconds     float64 `default:"15" help:"Length of a run."`
	Runs        int     `default:"3" help:"Runs of each workload on each system."`
	Connections int     `default:"64" help:"Keep-alive connections."`
	Subscribers int     `default:"15000" help:"Subscribers in the push workloads. Freshness and standings take a third, gqlgen a fifteenth."`

	Binary string `type:"existingfile" help:"The steprank to measure. By default it is built from this checkout."`
	Data   string `type:"path" default:"bench-data" help:"Folder for built programs and embedded boards, which later runs reuse."`
	MySQL  string `name:"mysql" and:"stores" placeholder:"DSN" help:"Measure on MySQL, MongoDB and Redis. The databases must be the benchmark's own."`
	Mongo  string `and:"stores" placeholder:"URI"`
	Redis  string `and:"stores" placeholder:"URL"`

	Podium    *url.URL `placeholder:"URL" help:"A running Podium, as http://USER:PASSWORD@HOST:PORT."`
	Nakama    *url.URL `placeholder:"URL" help:"A running Nakama that has a leaderboard named steps-USERS."`
	NakamaKey string   `default:"defaultencryptionkey" help:"Nakama's session.encryption_key."`

	Save string `type:"path" placeholder:"FILE" help:"Also write every run as JSON, for 'bench chart'."`
}

func (c *runCommand) Validate() error {
	if c.Users < veterans || c.Subscribers > 3*c.Users {
		return fmt.Errorf("--users must be at least %d, and at least a third of --subscribers", veterans)
	}
	if c.Seconds <= 0 || min(c.Runs, c.Connections, c.Subscribers) < 1 {
		return errors.New("--seconds, --runs, --connections and --subscribers must be above 0")
	}
	return nil
}

// A bench is one benchmark under way.
type bench struct {
	*runCommand
	population
	today   time.Time
	server  *server
	peers   []peer
	results report.Results
}

// Run prints the rows that it has, even if a later workload fails.
func (c *runCommand) Run(ctx context.Context) error {
	workloads, err := choose(c.Workloads)
	if err != nil {
		return err
	}
	b := &bench{runCommand: c, population: newPopulation(c.Users), today: time.Now().UTC(), results: report.Results{
		Users: c.Users, Connections: c.Connections, Subscribers: c.Subscribers, Seconds: c.Seconds, Cores: runtime.NumCPU(),
	}}
	if err := b.build(ctx); err != nil {
		return err
	}
	b.server = c.newServer()
	err = errors.Join(b.measure(ctx, workloads), b.server.stop())
	if len(b.results.Rows) == 0 {
		return err
	}
	return errors.Join(err, b.results.WriteTable(os.Stdout), b.save())
}

func (b *bench) measure(ctx context.Context, workloads []workload) error {
	if err := b.loadBoard(ctx); err != nil {
		return fmt.Errorf("load the board: %w", err)
	}
	if err := b.loadPeers(ctx); err != nil {
		return err
	}
	for _, w := range workloads {
		if err := w.run(ctx, b, w.name); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	return nil
}

func (b *bench) save() error {
	if b.Save == "" {
		return nil
	}
	saved, err := json.MarshalIndent(b.results, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(b.Save, saved, 0o600)
}

func (c *runCommand) duration() time.Duration {
	return time.Duration(c.Seconds * float64(time.Second))
}

func (c *runCommand) program(name string) string {
	return filepath.Join(c.Data, "bin", name)
}
