// Command replset makes the mongod at the given address a one-member replica
// set and waits until it takes writes. conda-forge's MongoDB comes with no shell.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const alreadyInitialized = 23

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: replset HOST:PORT")
		os.Exit(2)
	}
	if err := initiate(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "replset:", err)
		os.Exit(1)
	}
}

func initiate(addr string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	client, err := mongo.Connect(options.Client().SetHosts([]string{addr}).SetDirect(true))
	if err != nil {
		return err
	}
	defer func() { _ = client.Disconnect(ctx) }()

	admin := client.Database("admin")
	config := bson.M{"_id": "steprank", "members": bson.A{bson.M{"_id": 0, "host": addr}}}
	err = admin.RunCommand(ctx, bson.M{"replSetInitiate": config}).Err()
	if refusal, _ := errors.AsType[mongo.CommandError](err); err != nil && refusal.Code != alreadyInitialized {
		return err
	}
	for {
		var hello struct {
			Writable bool `bson:"isWritablePrimary"`
		}
		if err := admin.RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil || hello.Writable {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}
