package store

import (
	"context"
	"log/slog"
	"time"
)

// An AnswerCache is a review.Cache in the database, so that any server can resume a review.
type AnswerCache struct {
	Store *Store
	Log   *slog.Logger
}

// Get returns what was put under a key.
func (a AnswerCache) Get(ctx context.Context, key string) ([]byte, bool) {
	type row struct {
		answer  []byte
		touched time.Time
	}
	r, found, err := First(ctx, a.Store, func(r *row) []any { return []any{&r.answer, Millis(&r.touched)} },
		`SELECT answer, touched FROM answers WHERE name = $1`, key)
	a.warn(ctx, err)
	if found && time.Since(r.touched) > time.Hour { // Pruning needs to know the last use only roughly.
		a.Put(ctx, key, r.answer)
	}
	return r.answer, found
}

// Put stores an answer. A failure costs only tokens, so it is logged and not returned.
func (a AnswerCache) Put(ctx context.Context, key string, value []byte) {
	a.warn(ctx, a.Store.WriteBatched(ctx, func(ctx context.Context, tx Tx) error {
		return tx.Do(ctx, `INSERT INTO answers VALUES ($1, $2, $3, $4)
			ON CONFLICT (name) DO UPDATE SET size = $2, touched = $3, answer = $4`,
			key, len(key)+len(value), tx.Now, value)
	}))
}

func (a AnswerCache) warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		a.Log.Warn("the cache of answers failed", "error", err)
	}
}
