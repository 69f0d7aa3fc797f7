package eval

import (
	"context"
	"sync"

	"sotto/review"
)

// A Memory is a cache that loses no answer while it lives, so that a full disk
// does not have the model asked again at each stage.
type Memory struct {
	// Lasting, if set, keeps the answers for a later run.
	Lasting review.Cache

	answers sync.Map
}

// Get returns what was put under a key, in this run or an earlier one.
func (m *Memory) Get(ctx context.Context, key string) ([]byte, bool) {
	if value, ok := m.answers.Load(key); ok {
		return value.([]byte), true
	}
	if m.Lasting == nil {
		return nil, false
	}
	return m.Lasting.Get(ctx, key)
}

// Put stores a value.
func (m *Memory) Put(ctx context.Context, key string, value []byte) {
	m.answers.Store(key, value)
	if m.Lasting != nil {
		m.Lasting.Put(ctx, key, value)
	}
}
