package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// useSuffix names the file beside a cached repository that its readers lock.
// Its time is that of the last fetch. It is never removed, as another process may be waiting for it.
const useSuffix = ".use"

// markInUse makes a cached repository's folder, and keeps Prune from it until closed.
func markInUse(dir string) (io.Closer, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	file, err := lockedfile.OpenFile(dir+useSuffix, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Chtimes(dir+useSuffix, time.Time{}, time.Now()), os.MkdirAll(dir, 0o700)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Prune removes the repositories below cacheDir that were not fetched within
// age, and then the least recently used until the rest fit in maxBytes. It
// leaves those that are open, in any process.
func Prune(ctx context.Context, cacheDir string, age time.Duration, maxBytes int64) error {
	type cached struct {
		dir  string
		used time.Time
		size int64
	}
	entries, err := os.ReadDir(cacheDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("list the cached repositories: %w", err)
	}
	var all []cached
	var total int64
	for _, entry := range entries {
		if dir := filepath.Join(cacheDir, entry.Name()); entry.IsDir() && strings.HasSuffix(dir, ".git") {
			c := cached{dir: dir, size: sizeOf(dir)}
			if info, err := os.Stat(dir + useSuffix); err == nil {
				c.used = info.ModTime()
			}
			all = append(all, c)
			total += c.size
		}
	}
	slices.SortFunc(all, func(a, b cached) int { return a.used.Compare(b.used) })
	for _, c := range all {
		if total <= maxBytes && time.Since(c.used) < age {
			break
		}
		if removed, err := removeUnused(ctx, c.dir); err != nil {
			return fmt.Errorf("remove a cached repository: %w", err)
		} else if removed {
			total -= c.size
		}
	}
	return nil
}

func removeUnused(ctx context.Context, dir string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	unlock, err := lock(ctx, dir+useSuffix)
	if errors.Is(err, context.DeadlineExceeded) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer unlock()
	// It is renamed first, so that a crash cannot leave half a repository in use. A later Prune removes this name too.
	trash := strings.TrimSuffix(dir, ".git") + "-old.git"
	if err := errors.Join(os.RemoveAll(trash), os.Rename(dir, trash)); err != nil {
		return false, err
	}
	return true, os.RemoveAll(trash)
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // Git may be moving files about.
		if info, err := os.Lstat(path); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}
