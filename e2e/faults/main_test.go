// Package faults breaks real servers, stores and connections under traffic, and
// then checks the promises of docs/operations.md.
package faults

import (
	"flag"
	"testing"

	"steprank/internal/testbed"
)

var (
	faultCount  = flag.Int("faults", 0, "faults to inflict on each engine; 0 inflicts each kind once")
	seed        = flag.Uint64("seed", 1, "seed of the schedule and the traffic")
	soakTime    = flag.Duration("soak", 0, "length of the soak; 0 runs it for seconds and does not judge growth")
	subscribers = flag.Int("subscribers", 50, "subscribers in the soak")
)

func TestMain(m *testing.M) { testbed.Main(m) }
