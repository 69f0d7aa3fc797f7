package syntax

import (
	"crypto/sha256"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// generationBytes is how much source one generation of results is for. A tree takes about eight times its source.
	generationBytes = 2 << 20
	// resultBytes is the least that a result counts for.
	resultBytes = 1 << 10
	// retryAfter is how long a failure is remembered. A file may have been too slow only because the machine was busy.
	retryAfter = 5 * time.Minute
)

type textKey struct {
	language Language
	sum      [sha256.Size]byte
}

// A result is the outcome of parsing one text. Its lock is held while the text is parsed, so that is done only once.
type result struct {
	lock   *semaphore.Weighted
	tree   *Tree
	err    error
	failed time.Time
}

// recent holds two generations of results. When the newer is full, what is left in the older is forgotten.
type recent struct {
	mu           sync.Mutex
	newer, older map[textKey]*result
	room         int
}

// get returns the result for a text of the given size. It is empty if the text is new.
func (c *recent) get(key textKey, size int) *result {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.newer[key]; r != nil {
		return r
	}
	r := c.older[key]
	if r == nil {
		r = &result{lock: semaphore.NewWeighted(1)}
	}
	if size = max(size, resultBytes); size > c.room {
		c.newer, c.older, c.room = map[textKey]*result{}, c.newer, generationBytes
	}
	c.newer[key] = r
	c.room -= size
	return r
}
