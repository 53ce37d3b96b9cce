package pebble

import (
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	// readsEach is how many reads make another goroutine worth starting.
	readsEach  = 8
	maxReaders = 4
)

// inParallel calls read for 0 to n-1. Every upload waits for the one writer, so its
// reads should not leave the other processors idle, nor wait for the disk in turn.
func inParallel(n int, read func(i int) error) error {
	var taken atomic.Int64
	work := func() error {
		for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
			if err := read(i); err != nil {
				return err
			}
		}
		return nil
	}
	var helpers errgroup.Group
	for range min(n/readsEach, maxReaders-1) {
		helpers.Go(work)
	}
	return errors.Join(work(), helpers.Wait())
}
