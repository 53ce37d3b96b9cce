// Package simulate makes up traffic, and sends it down the same paths as real traffic.
package simulate

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"

	"steprank/internal/steps"
)

// Walkers uploads steps for random users, whose ids count from 1.
type Walkers struct {
	Ledger *steps.Ledger
	// Uploads is how many one run sends, each of 1 to MaxSteps steps.
	Uploads, MaxSteps, Users int
}

// Run sends one round of uploads. Those that would pass the daily limit are refused like anyone's.
func (w Walkers) Run(ctx context.Context) error {
	uploads := make([]steps.Upload, w.Uploads)
	for i := range uploads {
		// The mean of two draws makes middling uploads commoner than extreme ones.
		count := 1 + (rand.IntN(w.MaxSteps)+rand.IntN(w.MaxSteps))/2
		uploads[i] = steps.Upload{User: strconv.Itoa(1 + rand.IntN(w.Users)), StepCount: &count}
	}
	return send(ctx, w.Ledger, uploads)
}

func send(ctx context.Context, ledger *steps.Ledger, uploads []steps.Upload) error {
	for batch := range slices.Chunk(uploads, steps.MaxBatch) {
		if _, err := ledger.Upload(ctx, steps.FromBackend, batch); err != nil {
			return err
		}
	}
	return nil
}
