package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"steprank/bench/internal/load"
)

const (
	batchSize = 100
	// hotUploads is as many as one user can make and stay within a day's limit.
	hotUploads = 150_000
)

func uploadQuery(variables, arguments string) string {
	return fmt.Sprintf(`mutation($user: ID!%s) { result: uploadSteps(userId: $user, stepCount: %d%s) { rank userId totalCount } }`,
		variables, stride, arguments)
}

func (b *bench) upload() load.Call {
	return b.post(uploadQuery("", ""), about(userVariable, b.anyUser), single(b.isAfterUpload))
}

func (b *bench) uploadWithID() load.Call {
	variables := func(body []byte) ([]byte, int) {
		user := b.anyUser()
		return fmt.Appendf(body, `{"user":"%d","id":"%016x%016x"}`, user, rand.Uint64(), rand.Uint64()), user
	}
	return b.post(uploadQuery(", $id: ID", ", uploadId: $id"), variables, single(b.isAfterUpload))
}

func (b *bench) uploadBatch() load.Call {
	const query = `mutation($uploads: [StepUpload!]!) { result: uploadStepsBatch(uploads: $uploads) { standing { rank userId totalCount } } }`
	variables := func(body []byte) ([]byte, int) {
		body = append(body, `{"uploads":[`...)
		for range batchSize {
			body = fmt.Appendf(body, `{"userId":"%d","stepCount":%d},`, b.anyUser(), stride)
		}
		return append(body[:len(body)-1], "]}"...), 0
	}
	return b.post(query, variables, decoded(func(results []struct{ Standing entry }, _ int) error {
		for _, result := range results {
			if err := b.isAfterUpload([]entry{result.Standing}, result.Standing.User); err != nil {
				return err
			}
		}
		return expect(len(results), batchSize)
	}))
}

func (b *bench) uploadForHotUser() load.Call {
	sent := 0
	hotUser := func() int {
		sent++
		return b.guest(sent / hotUploads)
	}
	return b.post(uploadQuery("", ""), about(userVariable, hotUser), decoded(func(got entry, user int) error {
		if got.Total == 0 || got.Total%stride != 0 {
			return fmt.Errorf("no uploads make %d steps", got.Total)
		}
		return expect(got.User, user)
	}))
}

// setName sends a new name each time, so that every call is a write.
func (b *bench) setName() load.Call {
	const query = `mutation($user: ID!, $name: String) { result: setUserName(userId: $user, name: $name) { id name } }`
	variables := func(body []byte) ([]byte, int) {
		user := b.anyUser()
		return fmt.Appendf(body, `{"user":"%d","name":"Walker %d/%d"}`, user, user, rand.IntN(1e6)), user
	}
	return b.post(query, variables, decoded(func(got profile, user int) error {
		// The ending may be that of another call for the same user.
		name, _, _ := strings.Cut(got.Name, "/")
		return expect(name, fmt.Sprint("Walker ", user))
	}))
}

func (b *bench) correct() load.Call {
	const query = `mutation($user: ID!, $total: Int) { result: correctSteps(userId: $user, totalCount: $total) { rank userId totalCount } }`
	variables := func(body []byte) ([]byte, int) {
		total := firstTotal(b.anyUser())
		return fmt.Appendf(body, `{"user":"%d","total":%d}`, b.guest(rand.IntN(guests)), total), total
	}
	return b.post(query, variables, decoded(func(got entry, total int) error { return expect(got.Total, total) }))
}
