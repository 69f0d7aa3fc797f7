package store

import (
	"context"
	"time"
)

// AddSession records a login to the dashboard, and clears away those that have expired.
func (s *Store) AddSession(ctx context.Context, id string, life time.Duration) error {
	return s.Write(ctx, func(ctx context.Context, tx Tx) error {
		if err := tx.Do(ctx, `DELETE FROM sessions WHERE expires <= $1`, tx.Now); err != nil {
			return err
		}
		return tx.Do(ctx, `INSERT INTO sessions VALUES ($1, $2)`, id, tx.Now+life.Milliseconds())
	})
}

// HasSession reports whether a login still holds.
func (s *Store) HasSession(ctx context.Context, id string) (bool, error) {
	found, err := Select(ctx, s, Column[string], `SELECT id FROM sessions WHERE id = $1 AND expires > $2`, id,
		time.Now().UnixMilli())
	return len(found) > 0, err
}

// EndSession undoes AddSession.
func (s *Store) EndSession(ctx context.Context, id string) error {
	return s.Write(ctx, func(ctx context.Context, tx Tx) error {
		return tx.Do(ctx, `DELETE FROM sessions WHERE id = $1`, id)
	})
}
