package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"steprank/internal/testbed"
	"steprank/internal/testbed/traffic"
)

func TestBadInput_NamesTheFieldAndChangesNothing(t *testing.T) {
	const bad, limit = "BAD_USER_INPUT", "LIMIT_EXCEEDED"
	notBegun := time.Now().AddDate(0, 0, 3).Format(time.DateOnly)
	upload := func(arguments string) string { return `mutation { uploadSteps(` + arguments + `) { id } }` }
	cases := []struct{ name, query, code, field string }{
		{"both counts", upload(`userId: "a", stepCount: 1, totalCount: 900`), bad, "stepCount"},
		{"neither count", upload(`userId: "a"`), bad, "totalCount"},
		{"negative stepCount", upload(`userId: "a", stepCount: -1`), bad, "stepCount"},
		{"negative totalCount", upload(`userId: "a", totalCount: -1`), bad, "totalCount"},
		{"total past the limit", upload(`userId: "a", totalCount: 500001`), limit, "totalCount"},
		{"sum past the limit", upload(`userId: "a", stepCount: 499901`), limit, "stepCount"},
		{"count past 32 bits", upload(`userId: "a", stepCount: 4294967297`), bad, "stepCount"},
		{"day that does not exist", upload(`userId: "a", stepCount: 1, day: "2026-02-30"`), bad, "day"},
		{"day that has not begun", upload(`userId: "a", stepCount: 1, day: "` + notBegun + `"`), bad, "day"},
		{"malformed time", upload(`userId: "a", totalCount: 900, measuredAt: "noon"`), bad, "measuredAt"},
		{"empty id", upload(`userId: "", stepCount: 1`), bad, "userId"},
		{"id with a space at its end", upload(`userId: "a ", stepCount: 1`), bad, "userId"},
		{"id with a control character", upload(`userId: "a\u0000", stepCount: 1`), bad, "userId"},
		{"id of 257 bytes", upload(fmt.Sprintf(`userId: %q, stepCount: 1`, strings.Repeat("a", 257))), limit, "userId"},
		{"uploadId with other arguments", upload(`userId: "a", stepCount: 5, uploadId: "first"`), "CONFLICT", "uploadId"},
		{"negative begin", `{ rankAll(begin: -1) { userId } }`, bad, "begin"},
		{"negative pageSize", `{ rankAll(pageSize: -1) { userId } }`, bad, "pageSize"},
		{"pageSize past the limit", `{ rankAll(pageSize: 1001) { userId } }`, limit, "pageSize"},
		{"board of a day that has not begun", `{ board(day: "` + notBegun + `") { id } }`, bad, "day"},
		{"standing of a malformed id", `{ standing(userId: " a") { id } }`, bad, "userId"},
	}

	testbed.OnBothEngines(t, func(t *testing.T, storage testbed.Storage) {
		zone, day := traffic.Noon()
		server := testbed.Serve(t, storage, "--timezone", zone)
		server.Must(t, upload(`userId: "a", stepCount: 100, uploadId: "first"`), nil, nil)

		for _, c := range cases {
			err := server.Do(t.Context(), c.query, nil, nil)
			if testbed.Code(err) != c.code || !strings.Contains(err.Error(), c.field) {
				t.Errorf("%s: got %v, want %s naming %s", c.name, err, c.code, c.field)
			}
		}

		// A board that shows this upload would show the refused ones too.
		server.Must(t, upload(`userId: "b", totalCount: 500000`), nil, nil)
		traffic.AwaitRanking(t, server.Client, day, map[string]int{"a": 100, "b": 500000})
	})
}
