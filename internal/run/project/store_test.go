package project

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"sotto/internal/testbed/expect"
)

func fill(dir string) error {
	return os.WriteFile(filepath.Join(dir, "a"), make([]byte, 100<<10), 0o600)
}

func keys(s store) (names []string) {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func TestOneOfManyBuilds(t *testing.T) {
	t.Parallel()
	s := store{t.TempDir(), 1 << 20}
	var builds atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			r, err := s.get(t.Context(), "key", func(dir string) error {
				builds.Add(1)
				return fill(dir)
			})
			if err == nil {
				_, err = os.Stat(filepath.Join(r.dir, "a"))
				err = errors.Join(err, r.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	expect.Equal(t, "builds", builds.Load(), 1)
}

func TestHalfAResultIsNeverUsed(t *testing.T) {
	t.Parallel()
	s := store{t.TempDir(), 1 << 20}
	_, err := s.get(t.Context(), "failed", func(dir string) error { return errors.Join(fill(dir), ErrSetup) })
	expect.Equal(t, "the failure", errors.Is(err, ErrSetup), true)
	for _, key := range []string{"killed", "other"} { // This is what a kill leaves.
		expect.NoError(t, os.MkdirAll(filepath.Join(s.dir, key, "half"), 0o700))
	}
	r, err := s.get(t.Context(), "killed", fill)
	expect.NoError(t, err)
	_, err = os.Stat(filepath.Join(r.dir, "half"))
	expect.Equal(t, "the half is gone", errors.Is(err, os.ErrNotExist), true)
	expect.NoError(t, r.Close())
	expect.Equal(t, "kept", keys(s), []string{"killed"})
}

func TestTheStoreIsBounded(t *testing.T) {
	t.Parallel()
	s := store{t.TempDir(), 250 << 10}
	inUse, err := s.get(t.Context(), "a", fill)
	expect.NoError(t, err)
	for _, key := range []string{"b", "c", "d"} {
		r, err := s.get(t.Context(), key, fill)
		expect.NoError(t, err)
		expect.NoError(t, r.Close())
	}
	expect.Equal(t, "kept", keys(s), []string{"a", "d"})
	inUse.store.maxBytes = 1
	expect.NoError(t, inUse.Close())
	expect.Equal(t, "kept of what is too large", len(keys(s)), 0)
}
