package ranking

import (
	"context"
	"math"
	"slices"

	"steprank/internal/fault"
	"steprank/internal/steps"
)

// MaxPageSize is the limit on the length of a page.
const MaxPageSize = 1000

// Names says whether a list needs its users' names, which cost a second read.
type Names bool

// Page returns size rows of a day's ranking from place begin, counted from 0. It comes wholly
// from the board or wholly from one read of the index. The caller must not change the rows.
func (l *Leaderboard) Page(ctx context.Context, day steps.Day, begin, size int, names Names) ([]Row, error) {
	if err := checkPage(begin, size); err != nil {
		return nil, err
	}
	if begin+size <= BoardSize {
		b, err := l.Board(ctx, day)
		if err != nil {
			return nil, err
		}
		return window(b.Top, begin, size), nil
	}

	c, err := l.countsOf(ctx, day)
	if err != nil || begin >= c.users() {
		return []Row{}, err
	}
	total, skip := c.locate(begin)
	if begin == 0 {
		total = math.MaxInt32
	}
	entries, err := l.index.Page(ctx, day, total, skip, size)
	if err != nil {
		return nil, err
	}
	return l.rows(ctx, entries, begin, c, names)
}

// Around returns the page with this user in the middle, shifted to stay full at either end.
// It is empty if the user has no rank.
func (l *Leaderboard) Around(ctx context.Context, key steps.Key, size int, names Names) ([]Row, error) {
	if err := checkPage(0, size); err != nil {
		return nil, err
	}
	tally, c, err := l.tallyAndCounts(ctx, key)
	if err != nil || size == 0 || tally.Ranked() == 0 {
		return []Row{}, err
	}
	self := Entry{Key: key, Total: tally.Total, Reached: tally.Reached}

	// Only near an end of the ranking may one side have to make up for the other.
	half := size / 2
	before, after := half, size-1-half
	if c.above(self.Total) < size {
		after = size - 1
	}
	if c.users()-c.above(self.Total-1) < size {
		before = size - 1
	}
	near, err := l.index.Around(ctx, self, before, after)
	if err != nil {
		return nil, err
	}
	place := max(rankOf(tally, c)-1+near.Ties, len(near.Before))
	if len(near.Before) < before {
		place = len(near.Before)
	}

	// The user may have moved between the two reads, and must not be listed twice.
	isSelf := func(e Entry) bool { return e.User == key.User }
	near.Before, near.After = slices.DeleteFunc(near.Before, isSelf), slices.DeleteFunc(near.After, isSelf)
	entries := slices.Concat(near.Before, []Entry{self}, near.After)
	first := max(0, min(len(near.Before)-half, len(entries)-size))
	return l.rows(ctx, window(entries, first, size), place-len(near.Before)+first, c, names)
}

func (l *Leaderboard) rows(ctx context.Context, entries []Entry, begin int, c *counts, names Names) ([]Row, error) {
	if len(entries) == 0 {
		return []Row{}, nil
	}
	rows := numberRows(entries, begin, c.above(entries[0].Total)+1)
	if !names {
		return rows, nil
	}
	return rows, l.name(ctx, rows)
}

// First returns the first n rows of the board.
func (b *Board) First(n int) ([]Row, error) {
	if n < 0 {
		return nil, fault.New(fault.BadInput, "first: must not be negative")
	}
	return window(b.Top, 0, n), nil
}

func checkPage(begin, size int) error {
	switch {
	case begin < 0:
		return fault.New(fault.BadInput, "begin: must not be negative")
	case size < 0:
		return fault.New(fault.BadInput, "pageSize: must not be negative")
	case size > MaxPageSize:
		return fault.New(fault.LimitExceeded, "pageSize: more than the limit of %d", MaxPageSize)
	}
	return nil
}

// window returns what there is of size items from begin.
func window[T any](items []T, begin, size int) []T {
	if begin >= len(items) {
		return []T{}
	}
	return items[begin:min(begin+size, len(items))]
}
