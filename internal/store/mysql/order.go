package mysql

import (
	"context"
	"database/sql"
	"slices"

	"steprank/internal/ranking"
	"steprank/internal/steps"
)

const (
	fromOrder = " FROM totals FORCE INDEX (by_rank) WHERE day = ? "
	forwards  = " ORDER BY ranked DESC, reached, user_id LIMIT ?"
	backwards = " ORDER BY ranked, reached DESC, user_id DESC LIMIT ?"

	// CONCAT keeps the user id out of the index range: a further range costs a seek in each shard.
	tiedBefore = "ranked = ? AND reached <= ? AND (reached < ? OR CONCAT(user_id) < ?)"
	tiedAfter  = "ranked = ? AND reached >= ? AND (reached > ? OR CONCAT(user_id) > ?)"
)

// Page implements ranking.Index. MySQL merges the shards' indexes.
func (t *Totals) Page(ctx context.Context, day steps.Day, atMost, skip, limit int) ([]ranking.Entry, error) {
	entries := make([]ranking.Entry, 0, limit)
	err := read(ctx, t.pool, new(script).query(func(rows *sql.Rows) error {
		e := ranking.Entry{Key: steps.Key{Day: day}}
		err := rows.Scan(&e.User, &e.Total, &e.Reached)
		entries = append(entries, e)
		return err
	}, "SELECT user_id, ranked, reached"+fromOrder+"AND ranked BETWEEN 1 AND ?"+forwards+" OFFSET ?", day.String(), atMost, limit, skip))
	return entries, err
}

// Around implements ranking.Index, in one statement so that its three parts see the same rows.
func (t *Totals) Around(ctx context.Context, self ranking.Entry, before, after int) (ranking.Neighbours, error) {
	day, tie := []any{self.Day.String()}, []any{self.Total, self.Reached, self.Reached, self.User}
	var near ranking.Neighbours
	err := read(ctx, t.pool, new(script).query(func(rows *sql.Rows) error {
		e := ranking.Entry{Key: steps.Key{Day: self.Day}}
		err := rows.Scan(&e.User, &e.Total, &e.Reached)
		switch {
		case e.User == "":
			near.Ties = e.Total
		case ranking.Compare(e, self) < 0:
			near.Before = append(near.Before, e)
		default:
			near.After = append(near.After, e)
		}
		return err
	}, "(SELECT user_id, ranked, reached"+fromOrder+"AND ("+tiedBefore+" OR ranked > ?)"+backwards+")"+
		" UNION ALL (SELECT user_id, ranked, reached"+fromOrder+"AND ("+tiedAfter+" OR ranked < ? AND ranked > 0)"+forwards+")"+
		" UNION ALL (SELECT '', COUNT(*), 0"+fromOrder+"AND "+tiedBefore+")",
		slices.Concat(day, tie, []any{self.Total, before}, day, tie, []any{self.Total, after}, day, tie)...))
	slices.SortFunc(near.Before, ranking.Compare)
	slices.SortFunc(near.After, ranking.Compare)
	return near, err
}
