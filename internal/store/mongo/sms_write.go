package mongo

import (
	"context"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"steprank/internal/smslog"
)

// write sends changes within the session's transaction, as one bulk write for each collection.
func (s smsSession) write(ctx context.Context, c *smslog.Changes) error {
	writes := smsMessageWrites(c)
	writes[smsDirectory], writes[smsCounts] = smsEntryWrites(c), smsBlockWrites(c)
	for collection, models := range writes {
		if len(models) == 0 {
			continue
		}
		err := s.run(ctx, func(ctx context.Context) error {
			_, err := s.database.Collection(collection).BulkWrite(ctx, models)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func smsMessageWrites(c *smslog.Changes) map[string][]mongo.WriteModel {
	removed := map[smslog.Shelf][]smslog.Pos{}
	for i := range c.Remove {
		m := &c.Remove[i]
		removed[m.Shelf()] = append(removed[m.Shelf()], m.Key.Pos)
	}
	byShelf := map[smslog.Shelf][]mongo.WriteModel{}
	for shelf, positions := range removed {
		byShelf[shelf] = []mongo.WriteModel{&mongo.DeleteManyModel{Filter: idIn(positions)}}
	}
	for i := range c.Insert {
		m := &c.Insert[i]
		byShelf[m.Shelf()] = append(byShelf[m.Shelf()], &mongo.InsertOneModel{Document: newSMSMessage(m)})
	}
	writes := map[string][]mongo.WriteModel{}
	for shelf, models := range byShelf {
		writes[smsCollection(shelf)] = models
	}
	return writes
}

func smsEntryWrites(c *smslog.Changes) (models []mongo.WriteModel) {
	if len(c.RemoveEntries) > 0 {
		models = append(models, &mongo.DeleteManyModel{Filter: idIn(slices.Collect(maps.Keys(c.RemoveEntries)))})
	}
	for _, ident := range slices.Sorted(maps.Keys(c.InsertEntries)) {
		entry := c.InsertEntries[ident]
		models = append(models, &mongo.InsertOneModel{Document: &smsRecord{string(ident), entry.Encode(), entry.WaitingSince}})
	}
	return models
}

func smsBlockWrites(c *smslog.Changes) (models []mongo.WriteModel) {
	for _, prefix := range c.RemoveBlocks {
		models = append(models, &mongo.DeleteManyModel{Filter: idUnder(prefix)})
	}
	// Snapshot isolation lets two transactions commit if they write different documents.
	// With this one in common they cannot, so updates are serial even if the queue of writers fails.
	models = append(models, &mongo.UpdateOneModel{Filter: bson.M{"_id": "updates"}, Update: bson.M{"$inc": bson.M{"n": int64(1)}}, Upsert: new(true)})
	for name, block := range c.Blocks {
		models = append(models, &mongo.ReplaceOneModel{Filter: bson.M{"_id": name}, Replacement: &smsRecord{Name: name, Data: block}, Upsert: new(true)})
	}
	return models
}

// createMonth makes a month's collections and indexes, which a transaction cannot do.
func (s *SMS) createMonth(ctx context.Context, month smslog.Month) error {
	for _, shelf := range smsShelves(month) {
		indexes := []mongo.IndexModel{
			{Keys: smsIndexOrder(smslog.ByPhone)},
			whereSet(smsIndexOrder(smslog.ByBatch)),
		}
		if shelf.Log == smslog.PendingLog {
			indexes = append(indexes, mongo.IndexModel{Keys: bson.D{{Key: "recordedAt", Value: 1}}})
		}
		if _, err := s.database.Collection(smsCollection(shelf)).Indexes().CreateMany(ctx, indexes); err != nil {
			return err
		}
	}
	return nil
}

// createShared makes the collections that all months share.
func (s *SMS) createShared(ctx context.Context) error {
	_, err := s.database.Collection(smsDirectory).Indexes().CreateOne(ctx, whereSet(bson.D{{Key: "waitingSince", Value: 1}}))
	if err != nil {
		return err
	}
	_, err = s.database.Collection(smsCounts).Indexes().CreateOne(ctx, mongo.IndexModel{Keys: bson.D{{Key: "_id", Value: 1}}})
	return err
}

// whereSet indexes only the documents that have the first of keys.
func whereSet(keys bson.D) mongo.IndexModel {
	return mongo.IndexModel{Keys: keys, Options: options.Index().SetPartialFilterExpression(bson.M{keys[0].Key: bson.M{"$exists": true}})}
}
