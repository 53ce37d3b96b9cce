package storetest_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"steprank/internal/ranking"
	"steprank/internal/steps"
)

// listed writes rows as "position/rank user total".
func listed(rows []ranking.Row) string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = fmt.Sprintf("%d/%d %s %d", row.Position, row.Rank, row.UserID, row.TotalCount)
		if row.Name != nil {
			lines[i] += " " + *row.Name
		}
	}
	return strings.Join(lines, ", ")
}

// wantList refreshes, and checks today's list both from the board and from the index.
func (r *rig) wantList(want string) {
	r.t.Helper()
	r.refresh()
	equal(r.t, "from the board", listed(r.page(r.today(), 0, 200)), want)
	equal(r.t, "from the index", listed(r.page(r.today(), 0, 201)), want)
}

// crowd gives users 1 to n the totals that total returns, in that order.
func (r *rig) crowd(n int, total func(user int) int) {
	r.t.Helper()
	uploads := make([]steps.Upload, n)
	for i := range uploads {
		uploads[i] = reach(strconv.Itoa(i+1), total(i+1))
	}
	for batch := range slices.Chunk(uploads, steps.MaxBatch) {
		r.upload(batch...)
	}
}

func descending(user int) int { return 10_000 - user }

func TestTies_ListWhoeverGotThereFirst(t *testing.T) {
	onEngines(t, func(_ *testing.T, r *rig) {
		r.upload(add("M", 8000))
		r.upload(add("Z", 8000), add("A", 8000))
		r.wantList("1/1 M 8000, 2/1 Z 8000, 3/1 A 8000")
	})
}

func TestTies_ShareARankEvenWhenAPageStartsInside(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		r.upload(add("a", 900), add("b", 700), add("c", 700), add("d", 500))
		r.wantList("1/1 a 900, 2/2 b 700, 3/2 c 700, 4/4 d 500")
		equal(t, "from the board", listed(r.page(r.today(), 2, 2)), "3/2 c 700, 4/4 d 500")
		equal(t, "from the index", listed(r.page(r.today(), 2, 500)), "3/2 c 700, 4/4 d 500")
	})
}

func TestTotalCount_SentAgainKeepsThePlace(t *testing.T) {
	onEngines(t, func(_ *testing.T, r *rig) {
		r.upload(reach("A", 5000))
		r.upload(reach("B", 5000))
		r.upload(reach("A", 5000), add("A", 0))
		r.wantList("1/1 A 5000, 2/1 B 5000")
	})
}

func TestRestart_LeavesNoOldRowBehind(t *testing.T) {
	onEngines(t, func(_ *testing.T, r *rig) {
		r.upload(add("A", 300), add("B", 200))
		r.refresh()
		r.restart()
		r.upload(reach("B", 400))
		r.wantList("1/1 B 400, 2/2 A 300")
	})
}

func TestTotalCount_StaleOneChangesNothing(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		r.upload(reach("A", 900), reach("B", 400))
		r.upload(reach("A", 500))
		r.wantList("1/1 A 900, 2/2 B 400")
		equal(t, "users", r.boardOf(r.today()).UserCount, 2)
	})
}

func TestRankAround_IsExactAllThroughLongTies(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		const crowd, tie = 36, 9
		var want []ranking.Row
		for i := range crowd {
			row := ranking.Row{Position: i + 1, Rank: i/tie*tie + 1, UserID: strconv.Itoa(i), TotalCount: 100 - i/tie}
			r.upload(add(row.UserID, row.TotalCount))
			want = append(want, row)
		}
		r.refresh()
		for i, row := range want {
			for size := 1; size <= 6; size++ {
				got := r.around(steps.Key{Day: r.today(), User: row.UserID}, size)
				equal(t, "around "+row.UserID, listed(got), slice(want, max(0, min(i-size/2, crowd-size)), size))
			}
		}
	})
}

func TestPages_StayFullWhenUsersHaveMovedSinceTheRefresh(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		for user := 1; user <= 300; user++ {
			r.upload(add(strconv.Itoa(user), 1000-user))
		}
		r.refresh()
		for user := 220; user <= 280; user++ {
			if user != 250 {
				r.upload(add(strconv.Itoa(user), 5000))
			}
		}
		ids := func(rows []ranking.Row) (ids []string) {
			for _, row := range rows {
				ids = append(ids, row.UserID)
			}
			return ids
		}
		equal(t, "page", fmt.Sprint(ids(r.page(r.today(), 249, 3))), "[250 281 282]")
		equal(t, "around", fmt.Sprint(ids(r.around(steps.Key{Day: r.today(), User: "250"}, 5))), "[218 219 250 281 282]")
	})
}

func TestRankAround_StaysFullAtEitherEnd(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		r.crowd(10, descending)
		r.refresh()
		for user, first := range map[string]int{"1": 1, "2": 1, "5": 3, "10": 7} {
			equal(t, "around "+user, listed(r.around(steps.Key{Day: r.today(), User: user}, 4)), listed(r.page(r.today(), first-1, 4)))
		}
		equal(t, "around a user without steps", len(r.around(steps.Key{Day: r.today(), User: "11"}, 4)), 0)
	})
}

func TestErase_RefillsTheBoardFromBelow(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		r.crowd(300, descending)
		r.refresh()
		must(t, r.refresher.Prune(t.Context()))
		for user := 1; user <= 10; user++ {
			equal(t, "known", r.erase(strconv.Itoa(user)), true)
		}
		r.refresh()
		equal(t, "last of the board", listed(r.page(r.today(), 199, 1)), "200/200 210 9790")
		equal(t, "threshold", r.boardOf(r.today()).Threshold, 9790)
	})
}

func TestBan_PromotesPosition201AndCoversPastDays(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		past := r.today() - 40
		r.crowd(201, descending)
		r.upload(on(past, add("1", 7)), on(past, add("2", 5)))
		r.refresh()
		r.ban("1", true)
		equal(t, "a banned user's steps", r.upload(add("1", 1), on(past-1, add("1", 3))).Tally.Total, 3)
		r.refresh()
		equal(t, "last of the board", listed(r.page(r.today(), 199, 1)), "200/200 201 9799")
		equal(t, "a past day", listed(r.page(past, 0, 9)), "1/1 2 5")
		equal(t, "a day begun while banned", r.boardOf(past-1).UserCount, 0)

		r.ban("1", false)
		r.refresh()
		equal(t, "leader", listed(r.page(r.today(), 0, 1)), "1/1 1 10000")
		equal(t, "a day begun while banned", listed(r.page(past-1, 0, 9)), "1/1 1 3")
	})
}

func TestMidnight_RollsOverOnceOnShortAndLongDays(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		zone, err := time.LoadLocation("America/New_York")
		must(t, err)
		r.calendar.Zone = zone
		r.restart()
		// 14 March has 23 hours and 7 November has 25.
		for _, text := range []string{"2027-03-14T05:00:00Z", "2027-03-15T04:00:00Z", "2027-11-07T04:00:00Z", "2027-11-08T05:00:00Z"} {
			midnight, err := time.Parse(time.RFC3339, text)
			must(t, err)
			r.clock.Store(midnight.Add(-2 * time.Second).UnixNano())
			ending := r.today()
			r.upload(add(text, 10))
			r.refresh()
			equal(t, "the day, just before "+text, r.today(), ending)
			equal(t, "its end", r.calendar.End(ending).Equal(midnight), true)

			r.clock.Store(midnight.UnixNano())
			equal(t, "the new day before its first refresh", r.boardOf(r.today()).UserCount, 0)
			r.refreshNow()
			equal(t, "the day", r.boardOf(r.today()).Day, ending+1)
			equal(t, "today", listed(r.page(r.today(), 0, 9)), "")
			equal(t, "yesterday", listed(r.page(ending, 0, 9)), "1/1 "+text+" 10")
		}
	})
}

func TestDays_KeepTheirOwnRanking(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		monday := r.today()
		r.upload(add("A", 9000))
		r.advance(24 * time.Hour)
		r.wantList("")
		equal(t, "rank on Tuesday", r.standing(monday+1, "A").Rank, 0)
		equal(t, "rank on Monday", r.standing(monday, "A").Rank, 1)
	})
}

func TestSources_TheHighestCountsNotTheSum(t *testing.T) {
	onEngines(t, func(_ *testing.T, r *rig) {
		watch, phone := reach("A", 12_500), reach("A", 12_200)
		watch.Source, phone.Source = new("watch"), new("phone")
		r.upload(watch, phone)
		r.wantList("1/1 A 12500")
	})
}

func TestMeasuredAt_TheNewestReadingWinsEvenIfLower(t *testing.T) {
	onEngines(t, func(_ *testing.T, r *rig) {
		night, morning := reach("A", 13_660), reach("A", 40)
		night.MeasuredAt, morning.MeasuredAt = new(r.now().Add(-715*time.Minute)), new(r.now().Add(-5*time.Hour))
		r.upload(night)
		r.wantList("1/1 A 13660")
		r.upload(morning)
		r.upload(night)
		r.wantList("1/1 A 40")
	})
}

func TestTies_OfTwentyThousandListTheFirstToArrive(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		r.crowd(20_000, func(int) int { return 98_800 })
		r.refresh()
		for _, begin := range []int{0, 180, 10_000, 19_980} {
			rows := r.page(r.today(), begin, 20)
			equal(t, "rows", len(rows), 20)
			for i, row := range rows {
				equal(t, "row", row, ranking.Row{Position: begin + i + 1, Rank: 1, UserID: strconv.Itoa(begin + i + 1), TotalCount: 98_800})
			}
		}
		equal(t, "around", listed(r.around(steps.Key{Day: r.today(), User: "15000"}, 1)), "15000/1 15000 98800")
	})
}

func TestIDs_AreComparedAsBytes(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		ids := []string{
			"aB3", "Ab3", "7", "007", "9223372036854775808", "é", "e", "É", "步数", "🏃", "🚶",
			`a'b"c\`, "?", "$total", "a;b", "<&>", "null", strings.Repeat("x", 256), strings.Repeat("🏃", 64),
		}
		var want []string
		for i, id := range ids {
			_, err := r.ledger.SetName(t.Context(), id, new("'名"+strconv.Itoa(i)+"🏃"))
			must(t, err)
			r.refresh()
			r.upload(withID(add(id, 100-i), "same"))
			r.upload(withID(add(id, 100-i), "same"))
			want = append(want, fmt.Sprintf("%[1]d/%[1]d %s %d '名%d🏃", i+1, id, 100-i, i))
		}
		r.wantList(strings.Join(want, ", "))
		for i, id := range ids {
			equal(t, "around "+id, listed(r.around(steps.Key{Day: r.today(), User: id}, 1)), want[i])
		}
	})
}

func TestStanding_IsRightBeforeTheNextRefresh(t *testing.T) {
	onEngines(t, func(t *testing.T, r *rig) {
		r.upload(add("A", 900), add("B", 500), add("C", 100))
		r.refresh()
		r.upload(add("D", 700))
		newcomer := r.standing(r.today(), "D")
		equal(t, "a newcomer", fmt.Sprint(newcomer.Rank, newcomer.TopPercent, newcomer.ToNextRank), "2 50 200")

		for _, total := range []int{800, 600} {
			must(t, r.ledger.Correct(steps.Key{Day: r.today(), User: "A"}, &total).Err)
			lowered := r.standing(r.today(), "A")
			equal(t, "a lowered leader", fmt.Sprint(lowered.Rank, lowered.ToNextRank), "1 0")
		}
	})
}
