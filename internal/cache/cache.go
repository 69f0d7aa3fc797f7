// Package cache keeps models' answers on disk, up to a size. Several processes
// may share a folder. A value is written whole or not at all, but it has no
// checksum, so its reader must cope with one that was damaged later.
package cache

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// blockBytes is the least room that a file takes on disk.
const blockBytes = 4096

// A Disk is a folder of answers, a file each. The least recently used are removed first.
type Disk struct {
	dir   string
	limit int64

	mu sync.Mutex
	// room is how much this process may write before it measures the folder again.
	room int64
	err  error
}

// New returns the cache in dir, which is made when first needed.
func New(dir string, limit int64) *Disk { return &Disk{dir: dir, limit: limit} }

// Get returns what was put under a key, which must be usable as a file's name.
func (d *Disk) Get(_ context.Context, key string) ([]byte, bool) {
	path := filepath.Join(d.dir, key)
	value, err := os.ReadFile(path)
	if err != nil || len(value) == 0 { // A power cut can leave a file empty.
		return nil, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // A read-only cache still serves.
	return value, true
}

// Put stores a value, unless it is over half of the limit. A failure is not returned, but kept for Err.
func (d *Disk) Put(_ context.Context, key string, value []byte) {
	size := onDisk(int64(len(value)))
	if size > d.limit/2 {
		return
	}
	err := WriteFile(filepath.Join(d.dir, key), value)
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil {
		d.err = err
		return
	}
	d.room -= size
	if d.room < 0 {
		// Other processes write here too, so none counts on all that is free.
		d.room = min(d.limit-d.prune(), d.limit/10)
	}
}

// Err returns the last failure to store an answer.
func (d *Disk) Err() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.err
}

// WriteFile replaces a file atomically, so that no reader or other writer sees a part of it.
// It makes the folder if there is none. Only the user can read what it makes.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// prune returns the folder's size. If that is over the limit it first cuts it
// by a further fifth, so that it need not look again soon.
func (d *Disk) prune() (size int64) {
	entries, _ := os.ReadDir(d.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
			size += onDisk(info.Size())
		}
	}
	if size <= d.limit {
		return size
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files {
		if size <= d.limit/5*4 {
			break
		}
		if err := os.Remove(filepath.Join(d.dir, file.Name())); err == nil || errors.Is(err, fs.ErrNotExist) {
			size -= onDisk(file.Size())
		}
	}
	return size
}

func onDisk(size int64) int64 { return (size/blockBytes + 1) * blockBytes }
