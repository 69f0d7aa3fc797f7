package store

import (
	"context"
	"log/slog"
	"time"
)

// AnswerCache is a review.Cache in the database, so that any server can resume a review.
type AnswerCache struct {
	Store *Store
	Log   *slog.Logger
}

// Get returns what was put under a key.
func (a AnswerCache) Get(ctx context.Context, key string) ([]byte, bool) {
	type row struct {
		answer  []byte
		touched int64
	}
	found, err := Select(ctx, a.Store, func(r *row) []any { return []any{&r.answer, &r.touched} },
		`SELECT answer, touched FROM answers WHERE name = $1`, key)
	if len(found) == 0 {
		a.warn(ctx, err)
		return nil, false
	}
	if time.Since(time.UnixMilli(found[0].touched)) > time.Hour { // Pruning needs no finer order.
		a.Put(ctx, key, found[0].answer)
	}
	return found[0].answer, true
}

// Put stores an answer. A failure costs only tokens, so it is logged.
func (a AnswerCache) Put(ctx context.Context, key string, value []byte) {
	a.warn(ctx, a.Store.WriteBatched(ctx, func(ctx context.Context, tx Tx) error {
		return tx.Do(
			ctx,
			`INSERT INTO answers VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO UPDATE SET size = $2, touched = $3, answer = $4`,
			key,
			len(key)+len(value),
			tx.Now,
			value,
		)
	}))
}

func (a AnswerCache) warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		a.Log.Warn("the cache of answers failed", "error", err)
	}
}
