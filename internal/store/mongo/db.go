// Package mongo keeps the shortlist, a copy of the boards and the SMS log in MongoDB.
package mongo

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"
)

const (
	storeName       = "MongoDB"
	defaultDatabase = "steprank"
	// connectTimeout replaces the driver's 30 seconds, unless the URI sets its own.
	connectTimeout = 3 * time.Second
)

// DB is the database that the leaderboard and the SMS log share.
type DB struct {
	client   *mongo.Client
	database *mongo.Database
}

// Open connects to the database that uri names, or to "steprank", and checks that it may be read.
func Open(ctx context.Context, uri string) (*DB, error) {
	parsed, err := connstring.ParseAndValidate(uri)
	if err != nil {
		return nil, err
	}
	client, err := mongo.Connect(options.Client().
		SetAppName("steprank").SetConnectTimeout(connectTimeout).SetServerSelectionTimeout(connectTimeout).
		ApplyURI(uri))
	if err != nil {
		return nil, err
	}
	db := &DB{client: client, database: client.Database(cmp.Or(parsed.Database, defaultDatabase))}
	// Unlike a ping, this fails without credentials on a server that wants them.
	if _, err := db.database.ListCollectionNames(ctx, map[string]string{"name": "shortlist"}); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Ping reports whether MongoDB answers.
func (db *DB) Ping(ctx context.Context) error { return db.client.Ping(ctx, nil) }

// Close ends the connections.
func (db *DB) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return db.client.Disconnect(ctx)
}
