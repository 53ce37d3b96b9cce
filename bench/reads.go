package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"steprank/bench/internal/load"
)

const (
	pageSize = 20
	topSize  = 200
	deepest  = 1_000_000
	friends  = 500

	userVariable  = `{"user":"%d"}`
	standingQuery = `query($user: ID!) { result: standing(userId: $user) { rank userId totalCount } }`
	aroundQuery   = `query($user: ID!) { result: rankAround(userId: $user, pageSize: 20) { rank userId totalCount } }`
	pageQuery     = `query($begin: Int!, $size: Int!) { result: rankAll(begin: $begin, pageSize: $size) { rank userId totalCount } }`
	top20Page     = `{"begin":0,"size":20}`
)

func (b *bench) top200() load.Call {
	return b.post(pageQuery, fixed(`{"begin":0,"size":200}`), decoded(b.isPage(topSize)))
}

func (b *bench) top20() load.Call {
	return b.post(pageQuery, fixed(top20Page), decoded(b.isPage(pageSize)))
}

func (b *bench) top20ByGET() load.Call {
	return byGET(b.top20(), pageQuery, top20Page)
}

// screen is a query as a client library writes it.
func (b *bench) screen() load.Call {
	const query = `query Screen($size: Int!, $detail: Boolean!) {
		today: board { ...Summary podium: top(first: 3) { ...Row } }
		result: rankAll(pageSize: $size) { ...Row }
	}
	fragment Summary on Board { __typename id day walkers: userCount threshold @include(if: $detail) }
	fragment Row on RankEntry { __typename place: position rank userId name totalCount }`
	return b.post(query, fixed(`{"size":20,"detail":true}`), decoded(b.isPage(pageSize)))
}

func (b *bench) ownRank() load.Call {
	return b.post(standingQuery, about(userVariable, b.anyUser), single(b.isStanding))
}

func (b *bench) around() load.Call {
	return b.post(aroundQuery, about(userVariable, b.anyUser), decoded(b.isAround))
}

func (b *bench) aroundWithPositions() load.Call {
	const query = `query($user: ID!) { result: rankAround(userId: $user, pageSize: 20) { position rank userId totalCount } }`
	return b.post(query, about(userVariable, b.anyUser), decoded(b.isAround))
}

func (b *bench) aroundDuringUploads() load.Call {
	return b.post(aroundQuery, about(userVariable, b.anyUser), decoded(b.isInOrder))
}

// anyPage is where a page starts. Podium can only start at a multiple of the page size.
func (p population) anyPage() int {
	return pageSize * rand.IntN(min(p.size, deepest)/pageSize)
}

func (b *bench) deepPage() load.Call {
	return b.post(pageQuery, about(`{"begin":%d,"size":20}`, b.anyPage), decoded(b.isPage(pageSize)))
}

func (b *bench) deepPageDuringUploads() load.Call {
	call := b.deepPage()
	call.Check = decoded(b.isInOrder)
	return call
}

// friendOf spreads a user's friends over the whole board.
func (p population) friendOf(user, i int) int {
	return 1 + (user+i*(p.size/friends))%p.size
}

func (b *bench) friendsBoard() load.Call {
	const query = `query($users: [ID!]!) { result: rankAmong(userIds: $users) { entries(pageSize: 500) { rank userId totalCount } } }`
	variables := func(body []byte) ([]byte, int) {
		user := b.anyUser()
		body = append(body, `{"users":[`...)
		for i := range friends {
			body = fmt.Appendf(body, `"%d",`, b.friendOf(user, i))
		}
		return append(body[:len(body)-1], "]}"...), user
	}
	return b.post(query, variables, decoded(func(group struct{ Entries []entry }, user int) error {
		if !slices.ContainsFunc(group.Entries, func(e entry) bool { return e.User == b.friendOf(user, 1) }) {
			return errors.New("a friend is missing")
		}
		return checkList(group.Entries, friends, b.checkTotal)
	}))
}

func anyVeteran() int { return 1 + rand.IntN(veterans) }

// addHistory gives each veteran a full history. Sending it again changes nothing.
func (b *bench) addHistory(ctx context.Context) error {
	var uploads []object
	for user := 1; user <= veterans; user++ {
		uploads = append(uploads, b.pastUploads(user)...)
	}
	for batch := range slices.Chunk(uploads, 1000) {
		if err := b.server.upload(ctx, batch...); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) history() load.Call {
	const query = `query($user: ID!, $from: Date!, $to: Date!) { result: history(userId: $user, from: $from, to: $to) { day rank userId totalCount } }`
	variables := `{"user":"%d","from":"` + b.daysAgo(historyDays-1) + `","to":"` + b.daysAgo(0) + `"}`
	return b.post(query, about(variables, anyVeteran), decoded(func(days []entry, user int) error {
		if err := expect(len(days), historyDays); err != nil {
			return err
		}
		for _, day := range days[:historyDays-1] {
			if err := expect(day.Total, firstTotal(user)); err != nil {
				return err
			}
		}
		return b.isStanding(days[historyDays-1:], user)
	}))
}

type profile struct {
	ID     int `json:"id,string"`
	Name   string
	Banned bool
}

func (b *bench) user() load.Call {
	const query = `query($user: ID!) { result: user(userId: $user) { id name banned } }`
	return b.post(query, about(userVariable, b.anyUser), decoded(func(got profile, user int) error {
		return expect(got, profile{ID: user, Name: got.Name})
	}))
}
