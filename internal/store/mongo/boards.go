package mongo

import (
	"context"
	"encoding/json"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"steprank/internal/ranking"
)

// Boards implements ranking.BoardStore with one document, for the servers that cannot reach Redis.
type Boards struct {
	docs       *mongo.Collection
	deployment string
}

type storedEdition struct {
	Version int64  `bson:"version"`
	Edition string `bson:"edition"`
}

// NewBoards returns the board store of one deployment.
func NewBoards(db *DB, deployment string) *Boards {
	return &Boards{docs: db.derived("boards"), deployment: deployment}
}

// Publish implements ranking.BoardStore.
func (b *Boards) Publish(ctx context.Context, e *ranking.Edition) error {
	edition, err := json.Marshal(e)
	if err != nil {
		return err
	}
	_, err = b.docs.ReplaceOne(ctx, bson.M{"_id": b.deployment, "version": bson.M{"$lt": e.Version}},
		storedEdition{Version: e.Version, Edition: string(edition)}, options.Replace().SetUpsert(true))
	if mongo.IsDuplicateKeyError(err) {
		// The filter missed because the stored edition is newer.
		return nil
	}
	return err
}

// Latest implements ranking.BoardStore.
func (b *Boards) Latest(ctx context.Context) (*ranking.Edition, error) {
	var stored storedEdition
	if err := b.docs.FindOne(ctx, bson.M{"_id": b.deployment}).Decode(&stored); err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		return nil, err
	}
	return ranking.ParseEdition([]byte(stored.Edition))
}
