package disksort_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"steprank/internal/disksort"
)

func useTempDir(t *testing.T, dir string) {
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
}

func TestEach_EqualsAPlainSortWithAnyMemory(t *testing.T) {
	dir := t.TempDir()
	useTempDir(t, dir)
	rapid.Check(t, func(t *rapid.T) {
		records := rapid.SliceOf(rapid.String()).Draw(t, "records")
		sorter := disksort.New(rapid.IntRange(1, 400).Draw(t, "memory"))
		defer sorter.Close()
		for _, record := range records {
			if err := sorter.Add([]byte(record)); err != nil {
				t.Fatal(err)
			}
		}
		var got []string
		err := sorter.Each(func(record []byte) error {
			got = append(got, string(record))
			return nil
		})
		if want := slices.Sorted(slices.Values(records)); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestEach_StopsAtTheVisitorsError(t *testing.T) {
	for _, memory := range []int{1, 1 << 20} {
		sorter := disksort.New(memory)
		defer sorter.Close()
		if err := errors.Join(sorter.Add([]byte("b")), sorter.Add([]byte("a"))); err != nil {
			t.Fatal(err)
		}
		stop, visits := errors.New("stop"), 0
		err := sorter.Each(func([]byte) error { visits++; return stop })
		if !errors.Is(err, stop) || visits != 1 {
			t.Errorf("memory %d: %d visits, error %v", memory, visits, err)
		}
	}
}

func TestAdd_NamesATemporaryFolderThatCannotBeWritten(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "absent")
	useTempDir(t, dir)
	sorter := disksort.New(1)
	defer sorter.Close()
	if err := sorter.Add([]byte("a")); err == nil || !strings.Contains(err.Error(), dir) {
		t.Errorf("got %v, want an error naming %s", err, dir)
	}
}
