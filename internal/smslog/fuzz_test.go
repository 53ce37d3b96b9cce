package smslog

import (
	"slices"
	"testing"
	"time"

	"steprank/internal/fault"
)

func sampleKey() Key {
	t := time.Date(2026, 12, 31, 23, 59, 59, 999e6, time.UTC)
	return Key{MonthOf(t), MonthOf(t).posAt(t) | maxSerial}
}

func FuzzCursor(f *testing.F) {
	f.Add(sampleKey().String())
	f.Add("________________")
	f.Add("AABfAwAAAAAAAA\r\n")
	f.Fuzz(func(t *testing.T, cursor string) {
		key, err := parseCursor(cursor)
		if err != nil {
			if fault.CodeOf(err) != fault.BadInput || cursor == sampleKey().String() {
				t.Fatalf("%q: %v", cursor, err)
			}
			return
		}
		if key.String() != cursor || !Datable(key.Time()) {
			t.Fatalf("%q was read as %s at %s", cursor, key, key.Time())
		}
	})
}

// FuzzStoredRecords checks that no bytes make a decoder panic, and that what one accepts survives being written again.
func FuzzStoredRecords(f *testing.F) {
	key := sampleKey()
	m := Message{Key: key, MessageID: "1", Phone: "2", Content: "验证码", Traits: Traits{LoginName: "ann", Delivery: Failed}, RecordedAt: key.Time()}
	leaf := ref{ID: 1, First: 5, Last: 9, Counts: Counts{1, 2}}
	f.Add(m.Encode())
	f.Add(Entry{key: key, origin: "t:1", digest: 7}.Encode())
	f.Add(Entry{WaitingSince: key.Time(), early: verdict{"DELIVRD", Delivered, key.Time()}}.Encode())
	f.Add(encodeCells([]cell{m.cell(), {n: 3}}))
	f.Add(encodeRefs([]ref{leaf, leaf}))
	f.Add((&tree{root: leaf, nextSerial: 3, lastID: 1}).encode())
	f.Fuzz(func(t *testing.T, b []byte) {
		if m, err := DecodeMessage(key, b); err == nil {
			if again, err := DecodeMessage(key, m.Encode()); err != nil || again != m {
				t.Fatalf("message %+v came back as %+v, %v", m, again, err)
			}
		}
		if e, err := DecodeEntry(b); err == nil {
			if again, err := DecodeEntry(e.Encode()); err != nil || again != e {
				t.Fatalf("entry %+v came back as %+v, %v", e, again, err)
			}
		}
		if cells, err := decodeCells(b); err == nil {
			if again, err := decodeCells(encodeCells(cells)); err != nil || !slices.Equal(again, cells) {
				t.Fatalf("cells %+v came back as %+v, %v", cells, again, err)
			}
		}
		if refs, err := (ref{Level: 1}).children(b); err == nil {
			if again, err := (ref{Level: 1}).children(encodeRefs(refs)); err != nil || !slices.Equal(again, refs) {
				t.Fatalf("refs %+v came back as %+v, %v", refs, again, err)
			}
		}
		if head, err := decodeTree(key.Month, b); err == nil {
			if again, err := decodeTree(key.Month, head.encode()); err != nil || *again != *head {
				t.Fatalf("head %+v came back as %+v, %v", head, again, err)
			}
		}
	})
}
