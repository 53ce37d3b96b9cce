package faults

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"steprank/internal/testbed"
	"steprank/internal/testbed/traffic"
)

func TestFullDisk_RefusesWritesLosesNothingAndRecovers(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t)
	storage, filler := testbed.Storage{"--data", filepath.Join(disk, "data")}, filepath.Join(disk, "filler")
	zone, day := traffic.Noon()
	server := testbed.Serve(t, storage, "--timezone", zone)
	load := traffic.Load{Servers: []testbed.Client{server.Client}, Workers: 4, Pace: 20 * time.Millisecond}
	steps, sms, boards := traffic.StartSteps(t, load, day, 50), traffic.StartSMS(t, load), traffic.WatchBoards(t, server.Client)
	steps.Await(t, 50, 0)

	t.Log("nearly full: writes are refused and reads go on")
	fill(t, filler, 64<<20)
	testbed.Eventually(t, func() error {
		if steps.Failed(0) == 0 || sms.Failed(0) == 0 {
			return errors.New("writes are still taken")
		}
		return nil
	})
	_, err := traffic.Upload{User: "refused", Day: day, ID: "1", Steps: 1}.Send(t.Context(), server.Client)
	if testbed.Code(err) != "UNAVAILABLE" || !strings.Contains(err.Error(), "disk") {
		t.Errorf("got %v, want UNAVAILABLE naming the disk", err)
	}
	testbed.Eventually(t, func() error {
		if status, body, err := server.Get(t.Context(), "/readyz"); status != http.StatusServiceUnavailable || !strings.Contains(body, "disk") {
			return errors.Join(err, fmt.Errorf("/readyz answers %d %q, want 503 naming the disk", status, body))
		}
		return nil
	})
	boards.Await(t, 2, 0)
	testbed.Must(t, os.Remove(filler))
	steps.Await(t, 50, 0)

	t.Log("full to the last byte: a commit that is under way may end the server")
	failed := steps.Failed(0)
	fill(t, filler, 0)
	testbed.Eventually(t, func() error {
		if steps.Failed(0) < failed+50 {
			return errors.New("writes are still taken")
		}
		return nil
	})
	testbed.Must(t, os.Remove(filler))
	if !server.Running() {
		server.Start()
	}
	steps.Await(t, 50, 0)

	// What was acknowledged must be on the disk, not only in the server's memory.
	server.Kill()
	server.Start()
	sms.Stop()
	steps.Verify(t)
	sms.Verify(t)
	stopAndVerify(t, storage, server)
}

func smallDisk(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=256m")
	if errors.Is(err, os.ErrPermission) {
		t.Skip("needs root to mount a small tmpfs")
	}
	testbed.Must(t, err)
	t.Cleanup(func() { testbed.Must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}

// fill grows the file at path until its disk has no more than leave bytes free.
func fill(t *testing.T, path string, leave int64) {
	t.Helper()
	file, err := os.Create(path)
	testbed.Must(t, err)
	defer file.Close()
	for block := make([]byte, 1<<20); ; {
		var disk syscall.Statfs_t
		testbed.Must(t, syscall.Statfs(path, &disk))
		if int64(disk.Bavail)*disk.Bsize <= leave {
			return
		}
		if _, err := file.Write(block); !errors.Is(err, syscall.ENOSPC) {
			testbed.Must(t, err)
		}
	}
}
