package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// insertSample is how many rows bare InsertMany is timed over.
const insertSample = 1_000_000

func (b *bench) month(month time.Month) *mongo.Collection {
	return b.client.Database(b.database("monthly")).Collection(fmt.Sprintf("2026_sms_log_%02d", month))
}

func (r row) document() bson.D {
	d := append(make(bson.D, 0, 13), bson.E{Key: "_id", Value: r.id}, bson.E{Key: "createTime", Value: r.time()})
	if t, ok := r.reportTime(); ok {
		d = append(d, bson.E{Key: "reportTime", Value: t})
	}
	for _, c := range textColumns() {
		d = append(d, bson.E{Key: c.field, Value: r.text(c.field)})
	}
	return d
}

func newestFirst() bson.D { return bson.D{{Key: "createTime", Value: -1}, {Key: "_id", Value: -1}} }

// fillMonths goes on from the last row that is there.
func (b *bench) fillMonths(ctx context.Context) error {
	next := 0
	for month := time.January; month <= time.December; month++ {
		if _, err := b.month(month).Indexes().CreateOne(ctx, mongo.IndexModel{Keys: newestFirst()}); err != nil {
			return err
		}
		var last struct {
			ID int `bson:"_id"`
		}
		err := b.month(month).FindOne(ctx, bson.M{}, options.FindOne().SetSort(bson.M{"_id": -1})).Decode(&last)
		if err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
			return err
		}
		next = max(next, last.ID)
	}
	for next < b.rows {
		month := b.data.at(next).time().Month()
		var documents []bson.D
		for ; next < b.rows && len(documents) < loadRows && b.data.at(next).time().Month() == month; next++ {
			documents = append(documents, b.data.at(next).document())
		}
		if _, err := b.month(month).InsertMany(ctx, documents); err != nil {
			return err
		}
	}
	return nil
}

// timeInsert times only the InsertMany calls, into one collection with no index but _id's.
func (b *bench) timeInsert(ctx context.Context) error {
	database := b.client.Database(b.database("insert"))
	if err := database.Drop(ctx); err != nil {
		return err
	}
	rows := min(b.rows, insertSample)
	var spent time.Duration
	for next := 0; next < rows; {
		var documents []bson.D
		for ; next < rows && len(documents) < loadRows; next++ {
			documents = append(documents, b.data.at(next).document())
		}
		start := time.Now()
		if _, err := database.Collection("rows").InsertMany(ctx, documents); err != nil {
			return err
		}
		spent += time.Since(start)
	}
	b.results.InsertRate = float64(rows) / spent.Seconds()
	return database.Drop(ctx)
}

// askMonths counts each month's matches and skips into the month where the page starts.
func (b *bench) askMonths(ctx context.Context, q *question) (got answer, err error) {
	filter := bson.M{"createTime": bson.M{"$gte": q.begin, "$lte": q.end}}
	for _, field := range q.fields {
		filter[field] = q.like.text(field)
	}
	for month := q.end.Month(); month >= q.begin.Month(); month-- {
		n, err := b.month(month).CountDocuments(ctx, filter)
		if err != nil {
			return got, err
		}
		skip := max(0, int64(q.skip())-got.total)
		if got.total += n; skip >= n || len(got.ids) == pageRows {
			continue
		}
		cursor, err := b.month(month).Find(ctx, filter, options.Find().SetSort(newestFirst()).SetSkip(skip).SetLimit(int64(pageRows-len(got.ids))))
		if err != nil {
			return got, err
		}
		var found []struct {
			MessageID string `bson:"messageId"`
		}
		if err := cursor.All(ctx, &found); err != nil {
			return got, err
		}
		for _, m := range found {
			got.ids = append(got.ids, m.MessageID)
		}
	}
	return got, nil
}
