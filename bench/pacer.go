package main

import (
	"context"
	"time"
)

const beat = 20 * time.Millisecond

// A pacer uploads for the users that subscribers follow, and notes when. It takes one squad of them
// on each beat, so that uploads fall evenly between refreshes. Subscriber i follows squad i mod their number.
type pacer struct {
	squads [][]object
	sentAt [][]time.Time
}

func newPacer(users []int) *pacer {
	n := min(len(users), int(time.Second/beat))
	p := &pacer{squads: make([][]object, n), sentAt: make([][]time.Time, n)}
	for i, user := range users {
		p.squads[i%n] = append(p.squads[i%n], object{"userId": user, "stepCount": stride})
	}
	return p
}

func (p *pacer) run(ctx context.Context, s *server, d time.Duration, sent *tally) error {
	began := time.Now()
	for i := 0; i == 0 || time.Since(began) < d; i++ {
		squad := i % len(p.squads)
		p.sentAt[squad] = append(p.sentAt[squad], time.Now())
		if err := s.upload(ctx, p.squads[squad]...); err != nil {
			return err
		}
		sent.answered.Add(int64(len(p.squads[squad])))
		if err := pause(ctx, time.Until(began.Add(time.Duration(i+1)*beat))); err != nil {
			return err
		}
	}
	return nil
}

// shownToAll reports whether every subscriber has seen the last upload.
func (p *pacer) shownToAll(a audience) bool {
	for i, s := range a {
		shown := 0
		if arrivals := s.received(); len(arrivals) > 0 {
			shown = arrivals[len(arrivals)-1].uploads
		}
		if shown < len(p.sentAt[i%len(p.squads)]) {
			return false
		}
	}
	return true
}

// delivery returns the time from each upload to each of its subscribers, and the share delivered:
// a total that one subscriber was sent is owed to all who follow the same squad.
func (p *pacer) delivery(a audience) (delays []time.Duration, delivered float64) {
	type state struct{ squad, uploads int }
	states, statesOf, got := map[state]bool{}, make([]int, len(p.squads)), 0
	for i, s := range a {
		squad, shown := i%len(p.squads), 0
		for _, arrival := range s.received() {
			if arrival.uploads <= shown {
				continue
			}
			for _, at := range p.sentAt[squad][shown:arrival.uploads] {
				delays = append(delays, arrival.at.Sub(at))
			}
			shown, got = arrival.uploads, got+1
			if key := (state{squad, shown}); !states[key] {
				states[key] = true
				statesOf[squad]++
			}
		}
	}
	owed := 0
	for i := range a {
		owed += statesOf[i%len(p.squads)]
	}
	return delays, float64(got) / float64(owed)
}
