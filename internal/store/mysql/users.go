package mysql

import (
	"context"
	"database/sql"
	"fmt"

	"steprank/internal/steps"
)

// Users implements steps.Store. Small reads that arrive together share a query.
func (t *Totals) Users(ctx context.Context, ids []string) ([]steps.User, error) {
	if len(ids) < ownRead {
		return t.users.Do(ids)
	}
	return t.readUsers(ctx, ids)
}

func (t *Totals) readUsers(ctx context.Context, ids []string) ([]steps.User, error) {
	users := make([]steps.User, len(ids))
	for i, id := range ids {
		users[i].ID = id
	}
	return users, read(ctx, t.pool, new(script).query(func(rows *sql.Rows) error {
		var n int
		var name string
		var banned bool
		if err := rows.Scan(&n, &name, &banned); err != nil {
			return err
		}
		users[n-1].Name, users[n-1].Banned = name, banned
		return nil
	}, `SELECT k.n, w.name, w.banned FROM `+userTable+` STRAIGHT_JOIN walkers w FORCE INDEX (PRIMARY) ON w.user_id = k.user_id`, asJSON(ids)))
}

// SetName implements steps.Store.
func (t *Totals) SetName(ctx context.Context, user, name string) error {
	return transact(ctx, t.pool, func(ctx context.Context, tx *transaction) error {
		putWalker(tx.script, user, "name", name)
		return tx.send(ctx)
	})
}

// putWalker sets one column of a user, and keeps no row for a user who is left with neither a name nor a ban.
func putWalker(s *script, user, column string, value any) {
	s.exec(fmt.Sprintf("INSERT INTO walkers (user_id, %[1]s) VALUES (?, ?) AS new ON DUPLICATE KEY UPDATE %[1]s = new.%[1]s", column), user, value)
	s.exec("DELETE FROM walkers WHERE user_id = ? AND LENGTH(name) = 0 AND NOT banned", user)
}

// Moderate implements steps.Store.
func (t *Totals) Moderate(ctx context.Context, user string, decide func(steps.Account) steps.Verdict) error {
	shard := shardOf(user)
	return transact(ctx, t.pool, func(ctx context.Context, tx *transaction) error {
		account := steps.Account{User: steps.User{ID: user}}
		tx.query(into(new(int)), "SELECT id FROM deployment WHERE id = 1 FOR UPDATE")
		tx.query(into(&account.User.Name, &account.User.Banned), "SELECT name, banned FROM walkers WHERE user_id = ? FOR UPDATE", user)
		// The key starts with the day, which keeps today's rows together. A user's rows are one lookup for each day of the shard.
		tx.query(appendRow(&account.Rows), fmt.Sprintf(`SELECT t.day, t.user_id, t.total, t.reached, t.detail
			FROM (SELECT DISTINCT day FROM totals PARTITION (p%d) FORCE INDEX (PRIMARY)) d
			STRAIGHT_JOIN totals t FORCE INDEX (PRIMARY) ON t.day = d.day AND t.user_id = ? AND t.shard = ?`, shard), user, shard)
		if err := tx.send(ctx); err != nil {
			return err
		}

		verdict := decide(account)
		if verdict.Erase {
			erase(tx.script, user, verdict.Edits)
		} else {
			putEdits(tx.script, verdict.Edits)
			putWalker(tx.script, user, "banned", verdict.Banned)
		}
		putOrder(tx.script, verdict.Edits)
		putRecord(tx.script, verdict.Record)
		return nil
	})
}

func erase(s *script, user string, edits []steps.Edit) {
	keys := make([][4]any, len(edits))
	for i, e := range edits {
		keys[i] = keyRow(i, e.Key)
	}
	s.exec(`DELETE t FROM `+keyTable+` STRAIGHT_JOIN `+totalsOfKeys, asJSON(keys))
	s.exec("DELETE FROM walkers WHERE user_id = ?", user)
	s.exec("DELETE FROM upload_receipts WHERE user_id = ?", user)
}
