package pebble

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2"
)

// checkpointFolder is inside the data folder so that tables are linked, not copied.
const checkpointFolder = "checkpoint"

// WithCheckpoint calls use with a data folder that holds every write acknowledged
// so far, and then deletes that folder. Calls must not overlap.
func (db *DB) WithCheckpoint(use func(dir string) error) (err error) {
	if err := db.CheckDisk(); err != nil {
		return err
	}
	dir := filepath.Join(db.dir, checkpointFolder)
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := checkFormat(dir); err != nil {
		return err
	}
	if err := db.kv.Checkpoint(filepath.Join(dir, DataFolder), pebble.WithFlushedWAL()); err != nil {
		return fmt.Errorf("make a checkpoint: %w", err)
	}
	return use(dir)
}

// dropCheckpoint frees the space held by a backup that a crash cut short.
func dropCheckpoint(dir string, log *slog.Logger) {
	if err := os.RemoveAll(filepath.Join(dir, checkpointFolder)); err != nil {
		log.Warn("cannot delete the checkpoint of an unfinished backup", "error", err)
	}
}
