package ranking

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"steprank/internal/steps"
)

func TestCounts_MatchASortedListThroughAnyFolds(t *testing.T) {
	total := rapid.OneOf(rapid.IntRange(1, 600), rapid.SampledFrom([]int{255, 256, 511, 512, 1<<31 - 1}))
	rapid.Check(t, func(t *rapid.T) {
		c, before := &counts{}, []int{}
		for _, totals := range rapid.SliceOfN(rapid.SliceOf(total), 1, 4).Draw(t, "totals after each fold") {
			deltas := map[int]int{}
			for _, n := range before {
				deltas[n]--
			}
			for _, n := range totals {
				deltas[n]++
			}
			var err error
			if c, err = c.with(1, c.changedBlocks(0, deltas)); err != nil || c.users() != len(totals) {
				t.Fatalf("%d users, want %d; %v", c.users(), len(totals), err)
			}
			slices.SortFunc(totals, func(a, b int) int { return b - a })
			for place, want := range totals {
				above := slices.Index(totals, want)
				if got, skip := c.locate(place); got != want || skip != place-above || c.above(want) != above {
					t.Fatalf("place %d of %v: total %d, skip %d, above %d", place, totals, got, skip, c.above(want))
				}
			}
			before = totals
		}
	})
}

func FuzzCountsBlock(f *testing.F) {
	f.Add([]byte{9, 2, 3, 4})
	f.Add([]byte{3, 2, 9})
	f.Fuzz(func(t *testing.T, levels []byte) {
		c, err := new(counts).with(1, []Block{{Number: 1, Levels: levels}})
		if err != nil {
			return
		}
		for i, l := range c.levels {
			if c.before(i) >= int(l.through) || c.find(int(l.total)) != i {
				t.Fatalf("level %d is out of order in %v", i, c.levels)
			}
		}
	})
}

func TestAgrees_AllowsForUploadsSinceTheRefreshAndNothingElse(t *testing.T) {
	list := func(entries ...Entry) []Entry { return entries }
	at := func(user string, total int, reached int64) Entry {
		return Entry{Key: steps.Key{User: user}, Total: total, Reached: reached}
	}
	a, b, c := at("a", 9, 1), at("b", 8, 1), at("c", 7, 1)
	for name, test := range map[string]struct {
		listed, top []Entry
		want        bool
	}{
		"the same":            {list(a, b), list(a, b), true},
		"one has risen since": {list(a, b, c), list(at("c", 20, 99), a, b), true},
		"a newcomer since":    {list(a, b, c), list(at("d", 20, 99), a, b), true},
		"one is missing":      {list(a, c), list(a, b), false},
		"one too many":        {list(a, b, c), list(a, b), false},
		"a wrong total":       {list(a, at("b", 7, 1)), list(a, b), false},
	} {
		if got := agrees(test.listed, test.top, 50); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
