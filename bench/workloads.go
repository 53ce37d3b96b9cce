package main

import (
	"context"
	"fmt"
	"slices"

	"steprank/bench/internal/load"
	"steprank/bench/internal/report"
)

// A runner measures a workload on every system that has it, and adds the rows under its name.
type runner func(ctx context.Context, b *bench, name string) error

type workload struct {
	name, about string
	run         runner
}

type group struct {
	name      string
	workloads []workload
}

func catalogue() []group {
	return []group{{"rates", rates()}, {"promises", promises()}, {"variants", variants()}, {"operations", operations()}}
}

// only is traffic of one call that adds no steps.
func only(call func(*bench) load.Call) runner { return traffic{calls: calls(call)}.run }

// rates are the workloads that the peers run too, and their floors.
func rates() []workload {
	upload := traffic{calls: calls((*bench).upload), onPeer: peer.upload, uploads: 1}
	crowded := upload
	crowded.connections = 256
	return []workload{
		{report.SmallFloor, "net/http answering with 1 KB of fixed bytes", floor(1000)},
		{report.LargeFloor, "The same with 10 KB", floor(10_000)},
		{"upload", "One upload for a random user", upload.run},
		{"upload-256", "The same on 256 connections", crowded.run},
		{"top-200", "The top 200", traffic{calls: calls((*bench).top200), onPeer: peer.top200}.run},
		{"top-20", "The top 20", traffic{calls: calls((*bench).top20), onPeer: peer.top20}.run},
		{"own-rank", "A random user's total and rank", traffic{calls: calls((*bench).ownRank), onPeer: peer.ownRank}.run},
		{"around", "The 20 around a random user", traffic{calls: calls((*bench).around), onPeer: peer.around}.run},
		{"deep-page", "A page of 20, up to 1,000,000 deep", traffic{calls: calls((*bench).deepPage), onPeer: peer.deepPage}.run},
	}
}

func mixedReads() []func(*bench) load.Call {
	return calls((*bench).top20, (*bench).ownRank, (*bench).aroundDuringUploads, (*bench).deepPageDuringUploads)
}

func promises() []workload {
	everything := traffic{calls: append(calls((*bench).upload), mixedReads()...), uploads: 1}
	return []workload{
		{"memory", "Uploads and four kinds of read in turn, for the server's peak size", everything.run},
		{"start", "From starting after kill -9 until ranks are right", start},
		{"push", "The top 200 to every subscriber, over graphql-transport-ws", pushes{protocol: transportWS, share: 1}.run},
		{report.StockPush, "The same through gqlgen's own websocket transport", stockPushes},
		{"freshness", "From upload to subscriber, with 5,000 uploads a second", pushes{protocol: transportWS, share: 3, steady: true}.run},
	}
}

func variants() []workload {
	uploading := func(each int, call func(*bench) load.Call) runner {
		return traffic{calls: calls(call), uploads: each}.run
	}
	return []workload{
		{"upload-token", "upload, with each user's own token", uploading(1, asUser((*bench).upload))},
		{"upload-id", "upload, with an uploadId", uploading(1, (*bench).uploadWithID)},
		{"upload-batch", "Batches of 100; the rate counts uploads", uploading(batchSize, (*bench).uploadBatch)},
		{"upload-hot", "Every upload for the same user", uploading(1, (*bench).uploadForHotUser)},
		{"own-rank-token", "own-rank, with each user's own token", only(asUser((*bench).ownRank))},
		{"around-token", "around, with each user's own token", only(asUser((*bench).around))},
		{"around-position", "around, with each row's position", only((*bench).aroundWithPositions)},
		{"top-20-get", "top-20 by GET", only((*bench).top20ByGET)},
		{"top-20-screen", "top-20 and the board, with aliases, fragments and a directive", only((*bench).screen)},
		{"reads-uploading", "Four kinds of read, with 5,000 uploads a second", traffic{calls: mixedReads(), steady: true}.run},
		{"push-legacy", "push over the older graphql-ws protocol", pushes{protocol: legacyWS, share: 1}.run},
		{"push-sse", "push over server-sent events", pushes{protocol: eventStream, share: 1}.run},
	}
}

func operations() []workload {
	return []workload{
		{"friends", "rankAmong 500 users", only((*bench).friendsBoard)},
		{"history", "31 days of one user", traffic{calls: calls((*bench).history), prepare: (*bench).addHistory}.run},
		{"user", "A random user's name and ban", only((*bench).user)},
		{"correct", "correctSteps", only((*bench).correct)},
		{"erase", "eraseUser with 31 days of history, one at a time", oneAtATime((*bench).timeErasure)},
		{"ban-leader", "From banning the leader until the top 200 is refilled", oneAtATime((*bench).timeBan)},
		{"push-standing", "Each subscriber's own standing, changing every second", pushes{protocol: transportWS, share: 3, standings: true}.run},
		{"set-name", "setUserName for a random user; the names stay", only((*bench).setName)},
		{"import", "Only load the board, which is timed whenever it is not already there", func(context.Context, *bench, string) error { return nil }},
	}
}

// choose returns the named workloads and groups, in the catalogue's order.
func choose(names []string) ([]workload, error) {
	var chosen []workload
	known := []string{"all"}
	for _, g := range catalogue() {
		for _, w := range g.workloads {
			known = append(known, g.name, w.name)
			if slices.Contains(names, "all") || slices.Contains(names, g.name) || slices.Contains(names, w.name) {
				chosen = append(chosen, w)
			}
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no workload %q: 'bench list' names them", name)
		}
	}
	return chosen, nil
}
