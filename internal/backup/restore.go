package backup

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// partialFolder holds a restore until all of it is checked and on disk.
const partialFolder = ".restoring"

// Restore unpacks a backup into the data folder dir, which must be new or empty.
// If the backup is cut off or damaged, dir stays empty.
func Restore(archive io.Reader, dir string) error {
	if err := prepare(dir); err != nil {
		return err
	}
	// dir may be a mount point, which cannot be renamed into place itself.
	partial := filepath.Join(dir, partialFolder)
	defer func() { _ = os.RemoveAll(partial) }()
	err := unpack(archive, func(name string, content io.Reader) error {
		return writeFile(filepath.Join(partial, name), content)
	})
	if err != nil {
		return err
	}
	// By name, the file that gives the format's version moves before the data.
	entries, err := os.ReadDir(partial)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := commit(filepath.Join(partial, entry.Name()), filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func prepare(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); name != partialFolder && name != "lost+found" {
			return fmt.Errorf("%s is not empty; move it away, or restore into another --data folder", dir)
		}
	}
	return os.RemoveAll(filepath.Join(dir, partialFolder))
}

func writeFile(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close(), syncFolder(filepath.Dir(path)))
}

// commit gives a finished file or folder its name, durably.
func commit(partial, path string) error {
	if err := os.Rename(partial, path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

func syncFolder(dir string) error {
	// Windows has no way to sync a folder.
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
