package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"steprank/bench/internal/report"
)

const (
	// veterans are the first users, who also get past days when a workload needs them.
	veterans    = 1000
	historyDays = 31
	// guests are extra users for work that would spoil a loaded user's total. They are erased afterwards.
	guests = 64
)

// guest returns the id of guest i, from 0.
func (p population) guest(i int) int { return p.size + 1 + i%guests }

// loadBoard starts the server on today's board, which it imports unless it is already there.
func (b *bench) loadBoard(ctx context.Context) error {
	if err := b.server.start(ctx); err != nil {
		return err
	}
	board, err := b.server.summary(ctx)
	switch {
	case err != nil:
		return err
	case board.UserCount > b.Users+guests:
		return fmt.Errorf("today's board already has %d users, and --users is %d", board.UserCount, b.Users)
	case board.UserCount >= b.Users:
		progress("reusing the loaded board")
		return b.eraseGuests(ctx)
	}
	if err := b.server.stop(); err != nil {
		return err
	}
	if err := b.importBoard(ctx); err != nil {
		return err
	}
	if err := b.server.start(ctx); err != nil {
		return err
	}
	if err := b.awaitUserCount(ctx); err != nil {
		return err
	}
	return b.checkLoadedRanks(ctx)
}

func (b *bench) importBoard(ctx context.Context) error {
	file, err := os.CreateTemp(b.Data, "board-*.csv")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(writeCSV(file, b.Users), file.Close()); err != nil {
		return err
	}
	cmd := command(ctx, b.Binary, slices.Concat([]string{"import", "steps", file.Name(), "--day", b.daysAgo(0)}, b.server.storage)...)
	cmd.Stdout = os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	m := startMeter(cmd.Process.Pid)
	err = cmd.Wait()
	sample := m.stop(b.Users)
	sample.P50 = float64(b.Users) / sample.Rate
	sample.CPU = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds() / float64(b.Users)
	if err != nil {
		return fmt.Errorf("steprank import steps: %w", err)
	}
	b.results.Rows = append(b.results.Rows, report.Row{Workload: "import", System: b.server.engine, Runs: []report.Sample{sample}})
	return nil
}

// checkLoadedRanks holds the server to exact ranks, which only a board with no uploads allows.
func (b *bench) checkLoadedRanks(ctx context.Context) error {
	for range 100 {
		user := b.anyUser()
		got, err := b.server.standing(ctx, user)
		if err != nil {
			return err
		}
		if err := expect(got, entry{user, firstTotal(user), b.bestRank(firstTotal(user))}); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) awaitUserCount(ctx context.Context) error {
	return poll(ctx, fmt.Sprintf("the board to count %d users", b.Users), func() (bool, error) {
		board, err := b.server.summary(ctx)
		return board.UserCount == b.Users, err
	})
}

func (b *bench) erase(ctx context.Context, user int) (found bool, err error) {
	return ask[bool](ctx, b.server, `mutation($user: ID!) { result: eraseUser(userId: $user) }`, object{"user": user})
}

func (b *bench) eraseGuests(ctx context.Context) error {
	for i := range guests {
		if _, err := b.erase(ctx, b.guest(i)); err != nil {
			return err
		}
	}
	return b.awaitUserCount(ctx)
}

func (b *bench) daysAgo(n int) string {
	return b.today.AddDate(0, 0, -n).Format(time.DateOnly)
}

// pastUploads fill a user's history up to yesterday.
func (b *bench) pastUploads(user int) []object {
	uploads := make([]object, historyDays-1)
	for i := range uploads {
		uploads[i] = object{"userId": user, "day": b.daysAgo(i + 1), "totalCount": firstTotal(user)}
	}
	return uploads
}
