package disksort

import (
	"bufio"
	"bytes"
	"container/heap"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// run is a sorted stretch of the temporary file, and its first unvisited record.
type run struct {
	in   *bufio.Reader
	head []byte
}

// advance loads the next record, and reports whether there was one.
func (r *run) advance() (bool, error) {
	size, err := binary.ReadUvarint(r.in)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	if err == nil {
		r.head = slices.Grow(r.head[:0], int(size))[:size]
		_, err = io.ReadFull(r.in, r.head)
	}
	if err != nil {
		return false, fmt.Errorf("read sorted records back: %w", err)
	}
	return true, nil
}

// runHeap keeps the run with the smallest head first.
type runHeap []*run

func (h *runHeap) Len() int           { return len(*h) }
func (h *runHeap) Less(i, j int) bool { return bytes.Compare((*h)[i].head, (*h)[j].head) < 0 }
func (h *runHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *runHeap) Push(r any)         { *h = append(*h, r.(*run)) }

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func merge(sections []*io.SectionReader, visit func(record []byte) error) error {
	var runs runHeap
	for _, section := range sections {
		r := &run{in: bufio.NewReaderSize(section, 32<<10)}
		more, err := r.advance()
		if err != nil {
			return err
		}
		if more {
			heap.Push(&runs, r)
		}
	}
	for len(runs) > 0 {
		if err := visit(runs[0].head); err != nil {
			return err
		}
		switch more, err := runs[0].advance(); {
		case err != nil:
			return err
		case more:
			heap.Fix(&runs, 0)
		default:
			heap.Pop(&runs)
		}
	}
	return nil
}
