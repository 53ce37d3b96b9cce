package steps

import "context"

// Store holds tallies, receipts and users. Each write is one transaction that is on disk
// when the method returns nil. A decide function may be called again if its transaction
// lost a race, and only the last call's answer is written.
type Store interface {
	// Update reads what want names and writes what decide returns, as if no other
	// Update or Moderate of those users ran meanwhile, on any server.
	Update(ctx context.Context, want Want, decide func(Found) Writes) error
	// Moderate reads all of a user's tallies and applies the verdict, as if no Update ran meanwhile.
	Moderate(ctx context.Context, user string, decide func(Account) Verdict) error
	// SetName sets a user's name. An empty one clears it.
	SetName(ctx context.Context, user, name string) error
	// Tallies returns a tally for each key, the zero Tally where there is none.
	// It sees every write that had returned when it was called.
	Tallies(ctx context.Context, keys []Key) ([]Tally, error)
	// Users returns a User for each id, known or not.
	Users(ctx context.Context, ids []string) ([]User, error)
}

// Want names what an Update reads. Neither list has repeats.
type Want struct {
	Keys     []Key
	Receipts []ReceiptKey
}

// Found is what an Update read.
type Found struct {
	// Rows has one row for each wanted key, in order.
	Rows []Row
	// Receipts has those of the wanted receipts that exist. Decide may change the map.
	Receipts map[ReceiptKey]Receipt
}

// Row is a tally as it was read.
type Row struct {
	Key
	// Tally is zero if the row is not stored, except that it carries the user's ban.
	Tally  Tally
	Stored bool
}

// Edit replaces a row's tally.
type Edit struct {
	Row
	After Tally
}

// Moved reports whether the edit changes the user's place in the ranking.
func (e Edit) Moved() bool {
	from, to := e.Tally.Ranked(), e.After.Ranked()
	return from != to || to != 0 && e.Tally.Reached != e.After.Reached
}

// Writes is what one transaction stores.
type Writes struct {
	Edits    []Edit
	Receipts map[ReceiptKey]Receipt
	// Record is the change record for the refresh to fold. An empty one is not stored.
	Record []byte
}

// Account is all that is stored of one user.
type Account struct {
	User User
	Rows []Row
}

// Verdict is what a moderator does to an account.
type Verdict struct {
	Writes
	Banned bool
	// Erase deletes the edited rows rather than storing them, and the user's name, ban and receipts.
	Erase bool
}

// edit adds the replacement of row by after, unless that changes nothing.
func (w *Writes) edit(row Row, after Tally) {
	if !row.Tally.Equal(after) {
		w.add(Edit{Row: row, After: after})
	}
}

func (w *Writes) add(e Edit) {
	w.Edits = append(w.Edits, e)
	if e.Moved() {
		w.Record = AppendChange(w.Record, Change{Key: e.Key, From: e.Tally.Ranked(), To: e.After.Ranked(), Reached: e.After.Reached})
	}
}
