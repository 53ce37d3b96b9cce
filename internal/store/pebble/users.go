package pebble

import (
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"steprank/internal/steps"
)

// Users implements steps.Store.
func (t *Totals) Users(_ context.Context, ids []string) ([]steps.User, error) {
	users := make([]steps.User, len(ids))
	for i, id := range ids {
		users[i] = steps.User{ID: id, Banned: t.banned(id)}
		_, err := lookUp(t.db.kv, userKey(prefixName, id), func(name []byte) error {
			users[i].Name = string(name)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return users, nil
}

func (t *Totals) banned(user string) bool {
	_, banned := t.bans.Load(user)
	return banned
}

func (t *Totals) loadBans() error {
	return iterate(t.db.kv, []byte{prefixBan}, []byte{prefixBan + 1}, func(it *pebble.Iterator) error {
		for ok := it.First(); ok; ok = it.Next() {
			t.bans.Store(string(it.Key()[1:]), nil)
		}
		return nil
	})
}

// SetName implements steps.Store.
func (t *Totals) SetName(_ context.Context, user, name string) error {
	return t.write(func(b *pebble.Batch) error {
		if name == "" {
			return b.Delete(userKey(prefixName, user), nil)
		}
		return b.Set(userKey(prefixName, user), []byte(name), nil)
	})
}

// Moderate implements steps.Store.
func (t *Totals) Moderate(ctx context.Context, user string, decide func(steps.Account) steps.Verdict) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	account, err := t.account(ctx, user)
	if err != nil {
		return err
	}
	verdict := decide(account)
	err = t.write(func(b *pebble.Batch) error {
		err := t.putEdits(b, verdict.Writes, verdict.Erase)
		if verdict.Erase {
			err = errors.Join(err, b.Delete(userKey(prefixName, user), nil), t.deleteReceipts(b, user))
		}
		if verdict.Banned {
			return errors.Join(err, b.Set(userKey(prefixBan, user), nil, nil))
		}
		return errors.Join(err, b.Delete(userKey(prefixBan, user), nil))
	})
	switch {
	case err != nil:
	case verdict.Banned:
		t.bans.Store(user, nil)
	default:
		t.bans.Delete(user)
	}
	return err
}

func (t *Totals) account(ctx context.Context, user string) (steps.Account, error) {
	users, err := t.Users(ctx, []string{user})
	if err != nil {
		return steps.Account{}, err
	}
	days, err := storedDays(t.db.kv, prefixTally)
	if err != nil {
		return steps.Account{}, err
	}
	account := steps.Account{User: users[0]}
	for _, day := range days {
		row, err := t.row(steps.Key{Day: day, User: user})
		if err != nil {
			return steps.Account{}, err
		}
		if row.Stored {
			account.Rows = append(account.Rows, row)
		}
	}
	return account, nil
}
