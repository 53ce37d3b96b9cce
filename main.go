// Command steprank serves a live daily step leaderboard and an SMS send log over GraphQL.
package main

import (
	"os"
	// The zone database is built in, so that --timezone works on Windows and in a bare image.
	_ "time/tzdata"

	"steprank/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
