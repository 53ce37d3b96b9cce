package ranking

import (
	"context"
	"slices"

	"steprank/internal/steps"
)

// Around returns the page with this user in the middle, shifted to stay full at either end.
// It is empty if the user has no rank.
func (l *Leaderboard) Around(ctx context.Context, key steps.Key, size int, needs Needs) ([]Row, error) {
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
	near, err := l.neighbours(ctx, self, before, after, c)
	if err != nil {
		return nil, err
	}
	place := len(near.Before)
	if len(near.Before) == before {
		ties, err := l.tiesAhead(ctx, self, near, c, needs)
		if err != nil {
			return nil, err
		}
		place = max(place, rankOf(tally, c)-1+ties)
	}

	// The user may have moved between the two reads, and must not be listed twice.
	isSelf := func(e Entry) bool { return e.User == key.User }
	near.Before, near.After = slices.DeleteFunc(near.Before, isSelf), slices.DeleteFunc(near.After, isSelf)
	entries := slices.Concat(near.Before, []Entry{self}, near.After)
	first := max(0, min(len(near.Before)-half, len(entries)-size))
	return l.rows(ctx, window(entries, first, size), place-len(near.Before)+first, c, needs)
}

// neighbours reads where the counts say that they are, with as many again to spare, and everywhere if that falls short.
func (l *Leaderboard) neighbours(ctx context.Context, self Entry, before, after int, c *counts) (Neighbours, error) {
	band := c.band(c.above(self.Total)-2*before-1, c.above(self.Total-1)+2*after)
	near, err := l.index.Around(ctx, self, band, before, after)
	if err == nil && len(near.Before)+len(near.After) < before+after && band != AllTotals() {
		return l.index.Around(ctx, self, AllTotals(), before, after)
	}
	return near, err
}

// tiesAhead returns how many users with the same total sort before self. Counting them takes as long
// as the tie is, so it is left for when no end of the tie is in sight. Then only positions depend on it.
func (l *Leaderboard) tiesAhead(ctx context.Context, self Entry, near Neighbours, c *counts, needs Needs) (int, error) {
	ahead, behind := countTotal(near.Before, self.Total), countTotal(near.After, self.Total)
	switch {
	case ahead < len(near.Before):
		return ahead, nil
	case behind < len(near.After):
		return max(ahead, c.at(self.Total)-1-behind), nil
	case needs.Positions:
		counted, err := l.index.TiesAhead(ctx, self)
		return max(ahead, counted), err
	}
	return ahead, nil
}

func countTotal(entries []Entry, total int) (n int) {
	for _, e := range entries {
		if e.Total == total {
			n++
		}
	}
	return n
}
