package mongo

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
)

const (
	// turnLimit is how long a writer may keep others waiting.
	turnLimit = 5 * time.Second
	turnPoll  = 2 * time.Millisecond
)

// turns is a queue of the sessions that want to write the SMS log. Transactions are
// correct without it, but it cures two faults. A busy writer, such as an import, would
// starve the others with write conflicts. And MongoDB keeps the transaction of a killed
// server open for a minute, during which nobody else could write.
type turns struct{ queue *mongo.Collection }

func newTurns(database *mongo.Database) turns {
	return turns{database.Collection(smsWriters, options.Collection().SetWriteConcern(writeconcern.W1()))}
}

// await returns once session is first in the queue. Whatever it returns, call leave.
func (t turns) await(ctx context.Context, session bson.Raw) error {
	var holder string
	var since time.Time
	for {
		first, err := t.join(ctx, session)
		switch {
		case err != nil || string(first) == string(session):
			return err
		case string(first) != holder:
			holder, since = string(first), time.Now()
		case time.Since(since) > turnLimit:
			if err := t.evict(ctx, first); err != nil {
				return err
			}
		}
		select {
		case <-time.After(turnPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// join adds session to the queue unless it is there, and returns the first in it.
func (t turns) join(ctx context.Context, session bson.Raw) (bson.Raw, error) {
	var queue struct{ Sessions []bson.Raw }
	err := t.queue.FindOneAndUpdate(ctx, bson.M{"_id": "queue"}, bson.M{"$addToSet": bson.M{"sessions": session}},
		options.FindOneAndUpdate().SetUpsert(true).SetReturnDocument(options.After)).Decode(&queue)
	if err != nil {
		return nil, err
	}
	return queue.Sessions[0], nil
}

// evict aborts a stalled writer's transaction. A user needs no privilege to end its own sessions.
func (t turns) evict(ctx context.Context, session bson.Raw) error {
	err := t.queue.Database().RunCommand(ctx, bson.D{{Key: "killSessions", Value: bson.A{session}}}).Err()
	if err != nil {
		return err
	}
	return t.leave(ctx, session)
}

func (t turns) leave(ctx context.Context, session bson.Raw) error {
	_, err := t.queue.UpdateOne(ctx, bson.M{"_id": "queue"}, bson.M{"$pull": bson.M{"sessions": session}})
	return err
}
