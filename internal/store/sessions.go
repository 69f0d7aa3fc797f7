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

// HasSession reports whether a login exists and has not expired.
func (s *Store) HasSession(ctx context.Context, id string) (bool, error) {
	return Exists(ctx, s, `SELECT id FROM sessions WHERE id = $1 AND expires > $2`, id, time.Now().UnixMilli())
}

// EndSession undoes AddSession.
func (s *Store) EndSession(ctx context.Context, id string) error {
	return s.Exec(ctx, `DELETE FROM sessions WHERE id = $1`, id)
}
