package eval

import (
	"context"
	"sync"

	"sotto/review"
)

// A MemoryCache keeps every answer for as long as it lives, so that the model is not asked again at each stage if
// the disk is full.
type MemoryCache struct {
	// Disk, if set, keeps the answers for a later run.
	Disk review.Cache

	answers sync.Map
}

// Get returns what was put under a key, in this run or an earlier one.
func (m *MemoryCache) Get(ctx context.Context, key string) ([]byte, bool) {
	if value, ok := m.answers.Load(key); ok {
		return value.([]byte), true
	}
	if m.Disk == nil {
		return nil, false
	}
	return m.Disk.Get(ctx, key)
}

// Put stores a value.
func (m *MemoryCache) Put(ctx context.Context, key string, value []byte) {
	m.answers.Store(key, value)
	if m.Disk != nil {
		m.Disk.Put(ctx, key, value)
	}
}
