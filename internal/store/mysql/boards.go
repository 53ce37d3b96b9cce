package mysql

import (
	"context"
	"encoding/json"

	"steprank/internal/ranking"
)

// Publish implements ranking.BoardStore.
func (t *Totals) Publish(ctx context.Context, e *ranking.Edition) error {
	edition, err := json.Marshal(e)
	if err != nil {
		return err
	}
	_, err = t.leader.ExecContext(ctx, `INSERT INTO fallback_boards (id, version, edition) VALUES (1, ?, ?) AS new ON DUPLICATE KEY UPDATE
		edition = IF(new.version > fallback_boards.version, new.edition, fallback_boards.edition),
		version = GREATEST(new.version, fallback_boards.version)`, e.Version, edition)
	return err
}

// Latest implements ranking.BoardStore.
func (t *Totals) Latest(ctx context.Context) (*ranking.Edition, error) {
	var edition []byte
	if err := read(ctx, t.pool, new(script).query(into(&edition), "SELECT edition FROM fallback_boards WHERE id = 1")); err != nil {
		return nil, err
	}
	return ranking.ParseEdition(edition)
}
