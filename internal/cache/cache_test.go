package cache_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"sotto/internal/cache"
)

// block is the room that a short answer takes.
const block = 4096

func count(t *testing.T, dir string) int {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	return len(entries)
}

func TestAnswersOutliveTheProcess(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "yet")
	first := cache.New(dir, 1<<20)
	if _, ok := first.Get(t.Context(), "key"); ok {
		t.Error("an empty cache had an answer")
	}
	first.Put(t.Context(), "key", []byte("old"))
	first.Put(t.Context(), "key", []byte("new"))
	if got, ok := cache.New(dir, 1<<20).Get(t.Context(), "key"); !ok || string(got) != "new" || first.Err() != nil ||
		count(t, dir) != 1 {
		t.Errorf("got %q, %v, with error %v and %d files", got, ok, first.Err(), count(t, dir))
	}
}

func TestTheLongestUnusedGoFirst(t *testing.T) {
	dir := t.TempDir()
	c := cache.New(dir, 10*block)
	for i := range 10 {
		c.Put(t.Context(), strconv.Itoa(i), []byte("answer"))
		if err := os.Chtimes(filepath.Join(dir, strconv.Itoa(i)), time.Time{},
			time.Now().Add(time.Duration(i-20)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	c.Get(t.Context(), "0")
	c.Put(t.Context(), "10", []byte("answer"))
	for key, want := range map[string]bool{"0": true, "1": false, "2": false, "9": true, "10": true} {
		if _, got := c.Get(t.Context(), key); got != want {
			t.Errorf("%s kept: %v, want %v", key, got, want)
		}
	}
}

func TestTheLimitHoldsOverManyShortRuns(t *testing.T) {
	dir := t.TempDir()
	for i := range 60 {
		cache.New(dir, 20*block).Put(t.Context(), strconv.Itoa(i), []byte("answer"))
		if n := count(t, dir); n > 20 || n < min(i+1, 16) {
			t.Fatalf("%d files after %d runs", n, i+1)
		}
	}
}

func TestHugeAndEmptyAnswersAreMisses(t *testing.T) {
	c := cache.New(t.TempDir(), 10*block)
	for key, value := range map[string][]byte{"huge": make([]byte, 6*block), "empty": nil} {
		c.Put(t.Context(), key, value)
		if _, ok := c.Get(t.Context(), key); ok {
			t.Errorf("the %s answer was served", key)
		}
	}
}

func TestAFailedWriteIsTold(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	c := cache.New(file, 1<<20)
	c.Put(t.Context(), "key", []byte("answer"))
	if _, ok := c.Get(t.Context(), "key"); ok || c.Err() == nil {
		t.Errorf("hit %v, error %v", ok, c.Err())
	}
}

func TestReadersNeverSeeHalfAnAnswer(t *testing.T) {
	const size = 64 << 10
	dir := t.TempDir()
	var group sync.WaitGroup
	for _, letter := range []byte("abcd") {
		group.Go(func() {
			c := cache.New(dir, 8<<20)
			for range 20 {
				c.Put(t.Context(), "key", bytes.Repeat([]byte{letter}, size))
				if got, ok := c.Get(t.Context(), "key"); !ok || bytes.Count(got, got[:1]) != size {
					t.Errorf("read a mixed or short answer of %d bytes", len(got))
				}
			}
		})
	}
	group.Wait()
}
