package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Download saves a backup from the server at url, and returns its size. It
// touches path only once the whole backup is checked and on disk.
func Download(ctx context.Context, url, apiKey, path string) (int64, error) {
	partial, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial-*")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.Remove(partial.Name()) }()

	err = fetch(ctx, url, apiKey, partial)
	size, seekErr := partial.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, seekErr, partial.Sync(), partial.Close()); err != nil {
		return 0, err
	}
	return size, commit(partial.Name(), path)
}

func fetch(ctx context.Context, url, apiKey string, file io.Writer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("the server sent nothing for %s", stallLimit)) })
	defer stalled.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(url, "/")+Path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+apiKey)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("no answer from the server; is it running at --url? %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		return fmt.Errorf("the server answered %s: %q", response.Status, strings.TrimSpace(string(reason)))
	}
	return unpack(io.TeeReader(watchedReader{response.Body, stalled}, file), func(string, io.Reader) error { return nil })
}

// watchedReader puts off a timer for as long as reads go on.
type watchedReader struct {
	in    io.Reader
	timer *time.Timer
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.timer.Reset(stallLimit)
	return r.in.Read(p)
}
