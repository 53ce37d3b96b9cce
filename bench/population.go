package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
)

const (
	medianTotal = 4900
	// logSpread gives 5,000,000 users about 34,000 distinct totals.
	logSpread = 0.58
	maxTotal  = 200_000
	// stride is the steps in every upload. A right total is then a user's first one plus a
	// multiple of it, and the board's sum says how many uploads it shows.
	stride = 3
)

// A population is the users 1 to size, as they were loaded. Uploads only raise their totals.
type population struct {
	size  int
	above []int // above[t] users were loaded with more than t steps
}

func newPopulation(size int) population {
	above := make([]int, maxTotal+1)
	for user := 1; user <= size; user++ {
		above[firstTotal(user)-1]++
	}
	for t := maxTotal - 1; t >= 0; t-- {
		above[t] += above[t+1]
	}
	return population{size, above}
}

// firstTotal is log-normal, and depends on the user alone.
func firstTotal(user int) int {
	uniform := float64(rand.NewPCG(uint64(user), 1).Uint64()>>11) / (1 << 53)
	normal := math.Sqrt2 * math.Erfinv(2*uniform-1)
	return int(min(max(medianTotal*math.Exp(logSpread*normal), 1), maxTotal))
}

func (p population) anyUser() int { return 1 + rand.IntN(p.size) }

// bestRank is the rank of a total as loaded. Later it can only be worse.
func (p population) bestRank(total int) int { return 1 + p.above[min(total, maxTotal)] }

func writeCSV(w io.Writer, users int) error {
	buffered := bufio.NewWriter(w)
	fmt.Fprintln(buffered, "user_id,steps")
	for user := 1; user <= users; user++ {
		fmt.Fprintf(buffered, "%d,%d\n", user, firstTotal(user))
	}
	return buffered.Flush()
}
