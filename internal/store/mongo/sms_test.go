package mongo_test

import (
	"errors"
	"sync"
	"testing"

	"steprank/internal/smslog"
	"steprank/internal/store/mongo"
	"steprank/internal/store/storetest"
	"steprank/internal/testbed"
)

func openSMS(t *testing.T, uri string) *mongo.SMS {
	t.Helper()
	db, err := mongo.Open(t.Context(), uri)
	testbed.Must(t, err)
	t.Cleanup(func() { testbed.Must(t, db.Close()) })
	return mongo.NewSMS(db)
}

func TestSMS(t *testing.T) {
	storetest.RunSMS(t, func(t *testing.T) smslog.Store { return openSMS(t, testbed.Mongo(t)) })
}

func TestSMS_StalledWriterLosesItsTurnAndItsTransaction(t *testing.T) {
	t.Parallel()
	uri := testbed.Mongo(t)
	stalled, other := openSMS(t, uri), openSMS(t, uri)
	increment := func(store *mongo.SMS, pause func()) error {
		return store.Update(t.Context(), func(r smslog.Reader) (*smslog.Changes, error) {
			blocks, err := r.Blocks(t.Context(), []string{"n"})
			pause()
			return &smslog.Changes{Blocks: map[string][]byte{"n": append(blocks["n"], 1)}}, err
		})
	}
	holding, overtaken, done := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		done <- increment(stalled, sync.OnceFunc(func() {
			close(holding)
			<-overtaken
		}))
	}()
	<-holding
	err := increment(other, func() {})
	close(overtaken)
	testbed.Must(t, errors.Join(err, <-done))

	testbed.Must(t, other.View(t.Context(), func(r smslog.Reader) error {
		blocks, err := r.Blocks(t.Context(), []string{"n"})
		if got := len(blocks["n"]); got != 2 {
			t.Errorf("%d of 2 updates were kept", got)
		}
		return err
	}))
}
