package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// sortedBoard ranks the loaded users with a plain sort.
func sortedBoard(users int) []entry {
	board := make([]entry, users)
	for i := range board {
		board[i] = entry{User: i + 1, Total: firstTotal(i + 1), Rank: 1}
	}
	slices.SortFunc(board, func(a, b entry) int { return cmp.Compare(b.Total, a.Total) })
	for i := 1; i < users; i++ {
		if board[i].Rank = i + 1; board[i].Total == board[i-1].Total {
			board[i].Rank = board[i-1].Rank
		}
	}
	return board
}

func TestPopulation_RanksAsASortDoesAroundTheStatedMedian(t *testing.T) {
	board, p := sortedBoard(20_000), newPopulation(20_000)
	if median := board[10_000].Total; median < 4800 || median > 5000 {
		t.Errorf("the median is %d, want about 4,900", median)
	}
	for _, e := range board {
		if got := p.bestRank(e.Total); got != e.Rank {
			t.Fatalf("%+v has rank %d", e, got)
		}
	}
}

func TestPageCheck_RefusesEachKindOfWrongPage(t *testing.T) {
	const begin = 500
	board, check := sortedBoard(1000), newPopulation(1000).isPage(pageSize)
	pageAt := func(begin int) []entry { return slices.Clone(board[begin : begin+pageSize]) }
	if err := check(pageAt(begin), begin); err != nil {
		t.Fatalf("refused the right page: %v", err)
	}
	for name, spoil := range map[string]func([]entry) []entry{
		"short":        func(p []entry) []entry { return p[:pageSize-1] },
		"too early":    func([]entry) []entry { return pageAt(begin - 100) },
		"too late":     func([]entry) []entry { return pageAt(begin + pageSize) },
		"out of order": func(p []entry) []entry { p[1], p[19] = p[19], p[1]; return p },
		"a user twice": func(p []entry) []entry { p[5] = p[4]; return p },
		"wrong total":  func(p []entry) []entry { p[0].Total++; return p },
		"wrong rank":   func(p []entry) []entry { p[7].Rank--; return p },
	} {
		if check(spoil(pageAt(begin)), begin) == nil {
			t.Errorf("passed a page that is %s", name)
		}
	}
}

func TestAudit_NoticesAnUploadCountedTwice(t *testing.T) {
	var shown atomic.Int64
	doubling := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"data":{"result":{"totalSteps":%d}}}`, shown.Load())
	}))
	defer doubling.Close()
	b := &bench{server: &server{process: &process{address: doubling.Listener.Addr().String()}, http: doubling.Client()}}
	sent := &tally{steps: 5}
	_, err := b.audit(t.Context(), sent, func(context.Context) error {
		sent.answered.Add(1)
		shown.Add(10)
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "shows 10 steps") {
		t.Errorf("got %v, want the difference reported", err)
	}
}

func TestDelivery_CountsABoardThatOneSubscriberMissed(t *testing.T) {
	at := time.UnixMilli
	p := newPacer([]int{1})
	p.sentAt[0] = []time.Time{at(0), at(1000)}
	delays, delivered := p.delivery(audience{
		{arrivals: []arrival{{at(100), 1}, {at(1200), 2}}},
		{arrivals: []arrival{{at(1300), 2}}},
	})
	const ms = time.Millisecond
	if want := []time.Duration{100 * ms, 200 * ms, 1300 * ms, 300 * ms}; !slices.Equal(delays, want) || delivered != 0.75 {
		t.Errorf("got %v and %v delivered, want %v and 0.75", delays, delivered, want)
	}
}
