package main

import (
	"context"
	"fmt"

	"steprank/bench/internal/load"
	"steprank/bench/internal/report"
)

// A peer is another leaderboard server, doing the same work through its own HTTP API.
// Work that it cannot do is the zero Call.
type peer interface {
	system() report.System
	address() string
	// loaded reports whether the last user is there.
	loaded(context.Context) bool
	// load sets every user's first total, the last user's last.
	load(context.Context) error

	upload() load.Call
	top200() load.Call
	top20() load.Call
	ownRank() load.Call
	around() load.Call
	deepPage() load.Call
}

func (b *bench) loadPeers(ctx context.Context) error {
	board := fmt.Sprint("steps-", b.Users)
	if b.Podium != nil {
		b.peers = append(b.peers, newPodium(b.Podium, board, b.population))
	}
	if b.Nakama != nil {
		b.peers = append(b.peers, nakama{b.population, b.Nakama.Host, "/v2/leaderboard/" + board, b.NakamaKey})
	}
	for _, p := range b.peers {
		if p.loaded(ctx) {
			continue
		}
		progress("loading", p.system())
		if err := p.load(ctx); err != nil {
			return fmt.Errorf("load %s: %w", p.system(), err)
		}
	}
	return nil
}

// translated gives a peer's answer to the check that steprank's answers get.
func translated(entries func(body []byte) ([]entry, error), check check) func([]byte, int) error {
	return func(body []byte, subject int) error {
		answer, err := entries(body)
		if err != nil {
			return err
		}
		return check(answer, subject)
	}
}

func firstPage() int { return 0 }
