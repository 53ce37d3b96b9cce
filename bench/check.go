package main

import (
	"fmt"
	"slices"
)

// An entry is one user's place, as any of the systems gave it.
type entry struct {
	User  int `json:"userId,string"`
	Total int `json:"totalCount"`
	Rank  int `json:"rank"`
}

func (p population) checkTotal(e entry) error {
	if e.User < 1 || e.User > p.size {
		return fmt.Errorf("user %d was never loaded", e.User)
	}
	if gained := e.Total - firstTotal(e.User); gained < 0 || gained%stride != 0 {
		return fmt.Errorf("user %d was loaded with %d steps, and no uploads make that %d", e.User, firstTotal(e.User), e.Total)
	}
	return nil
}

func (p population) checkPlace(e entry) error {
	if err := p.checkTotal(e); err != nil {
		return err
	}
	if best := p.bestRank(e.Total); e.Rank < best || e.Rank > p.size+guests {
		return fmt.Errorf("%d steps rank from %d to %d, not %d", e.Total, best, p.size, e.Rank)
	}
	return nil
}

// checkList tests that a list is full, in order, and holds nobody twice.
func checkList(list []entry, size int, checkEntry func(entry) error) error {
	if len(list) != size {
		return fmt.Errorf("%d entries, want %d", len(list), size)
	}
	seen := make(map[int]bool, size)
	for i, e := range list {
		if err := checkEntry(e); err != nil {
			return err
		}
		if seen[e.User] || i > 0 && e.Total > list[i-1].Total {
			return fmt.Errorf("user %d is listed twice or out of order", e.User)
		}
		seen[e.User] = true
	}
	return nil
}

// A check tests the entries of an answer against the subject of its request.
type check func(answer []entry, subject int) error

func (p population) isStanding(answer []entry, user int) error {
	if len(answer) != 1 || answer[0].User != user {
		return fmt.Errorf("not the standing of user %d", user)
	}
	return p.checkPlace(answer[0])
}

// isAfterUpload leaves the rank loose: a peer reads it separately, so it may be that of a later upload.
func (p population) isAfterUpload(answer []entry, user int) error {
	if len(answer) != 1 || answer[0].User != user || answer[0].Rank < 1 || answer[0].Total == firstTotal(user) {
		return fmt.Errorf("not a rank and a higher total for user %d", user)
	}
	return p.checkTotal(answer[0])
}

// isInOrder is what a page promises during uploads. Near the end of the ranking it can then be short.
func (p population) isInOrder(answer []entry, _ int) error {
	return checkList(answer, min(max(len(answer), 1), pageSize), p.checkTotal)
}

func (p population) isAround(answer []entry, user int) error {
	if !slices.ContainsFunc(answer, func(e entry) bool { return e.User == user }) {
		return fmt.Errorf("user %d is not on the page", user)
	}
	return checkList(answer, pageSize, p.checkPlace)
}

func (p population) isPage(size int) check {
	return func(answer []entry, begin int) error {
		if err := checkList(answer, size, p.checkPlace); err != nil {
			return err
		}
		first := answer[0]
		if first.Rank > begin+1 || p.bestRank(first.Total) > begin+1 {
			return fmt.Errorf("the page starts at rank %d, after position %d", first.Rank, begin+1)
		}
		// A rank is shared only within a tie, and the longest tie is under a thousandth of the users.
		if first.Rank < begin+1-pageSize-p.size/1000 {
			return fmt.Errorf("the page starts at rank %d, long before position %d", first.Rank, begin+1)
		}
		return nil
	}
}

func expect[T comparable](got, want T) error {
	if got != want {
		return fmt.Errorf("got %+v, want %+v", got, want)
	}
	return nil
}
