// Package disksort sorts more records than fit in memory. Records are byte
// strings, ordered as bytes.
package disksort

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
)

// spanSize is what a record costs in memory beyond its bytes.
const spanSize = 8

// Sorter takes records in any order and gives them back sorted. It is not safe
// for concurrent use.
type Sorter struct {
	memory int
	arena  []byte
	spans  []span

	// file holds the sorted runs, one after another. It is nil until memory first fills.
	file *os.File
	runs []*io.SectionReader
	size int64
}

// span is where one record lies in the arena. It has no pointers, so the
// garbage collector never scans the records.
type span struct{ start, end uint32 }

// New returns a Sorter that keeps about memory bytes of records at a time, and
// the rest in a temporary file. The caller must Close it.
func New(memory int) *Sorter {
	return &Sorter{memory: memory}
}

// Add copies record into the Sorter.
func (s *Sorter) Add(record []byte) error {
	start := len(s.arena)
	s.arena = append(s.arena, record...)
	s.spans = append(s.spans, span{uint32(start), uint32(len(s.arena))})
	if len(s.arena)+spanSize*len(s.spans) < s.memory {
		return nil
	}
	return s.spill()
}

// Each visits every record in order, until visit fails. A record is valid only
// during its visit. Call Each once, after the last Add.
func (s *Sorter) Each(visit func(record []byte) error) error {
	if s.file == nil {
		return s.eachInMemory(visit)
	}
	if err := s.spill(); err != nil {
		return err
	}
	s.arena, s.spans = nil, nil
	return merge(s.runs, visit)
}

// Close deletes the temporary file.
func (s *Sorter) Close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

func (s *Sorter) eachInMemory(visit func(record []byte) error) error {
	slices.SortFunc(s.spans, func(a, b span) int {
		return bytes.Compare(s.arena[a.start:a.end], s.arena[b.start:b.end])
	})
	for _, at := range s.spans {
		if err := visit(s.arena[at.start:at.end]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sorter) spill() error {
	if err := s.writeRun(); err != nil {
		return fmt.Errorf("sort in the temporary folder %s: %w", os.TempDir(), err)
	}
	s.arena, s.spans = s.arena[:0], s.spans[:0]
	return nil
}

func (s *Sorter) writeRun() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "steprank-sort-*"); err != nil {
			return err
		}
		// Unlinked now, the file goes away even after kill -9. Windows refuses, and is left to Close.
		_ = os.Remove(s.file.Name())
	}
	start := s.size
	out := bufio.NewWriterSize(s.file, 1<<20)
	err = s.eachInMemory(func(record []byte) error {
		n, err := out.Write(append(binary.AppendUvarint(out.AvailableBuffer(), uint64(len(record))), record...))
		s.size += int64(n)
		return err
	})
	if err != nil {
		return err
	}
	s.runs = append(s.runs, io.NewSectionReader(s.file, start, s.size-start))
	return out.Flush()
}
