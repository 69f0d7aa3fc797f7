package store

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"time"
)

// writeTimeout bounds a transaction.
const writeTimeout = time.Minute

// A Tx is a transaction that writes. Only one runs at a time, across all servers.
type Tx struct {
	*sql.Tx
	// Now is the database's time in Unix milliseconds, so that servers' clocks need not agree.
	Now int64
}

// A Change is a group of writes. It must reach the database only through tx, or it will deadlock.
type Change func(ctx context.Context, tx Tx) error

// Write makes a change in a transaction of its own. It ignores the cancellation
// of ctx, so that a job which is being stopped can still record what it has done.
func (s *Store) Write(ctx context.Context, change Change) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	begun, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("write to the database: %w", err)
	}
	defer func() { _ = begun.Rollback() }()
	tx := Tx{Tx: begun}
	if err = tx.QueryRowContext(ctx, s.beginQuery).Scan(&tx.Now); err == nil {
		err = change(ctx, tx)
	}
	if err == nil {
		err = tx.Commit()
	}
	return wrap("write to the database", err)
}

// Exec runs one statement in a transaction of its own.
func (s *Store) Exec(ctx context.Context, statement string, args ...any) error {
	return s.Write(ctx, func(ctx context.Context, tx Tx) error { return tx.Do(ctx, statement, args...) })
}

// Update is Write for a change that reports whether it found something to change.
func (s *Store) Update(ctx context.Context, change func(context.Context, Tx) (bool, error)) (found bool, err error) {
	err = s.Write(ctx, func(ctx context.Context, tx Tx) (err error) {
		found, err = change(ctx, tx)
		return err
	})
	return found && err == nil, err
}

// A batch holds the changes that wait for the next shared transaction.
type batch struct {
	mu      sync.Mutex
	changes []Change
	waiting []chan error
	busy    bool
}

// WriteBatched is Write in a transaction shared with other callers, so that a
// burst waits for the disk once. If one change fails, all of them do.
func (s *Store) WriteBatched(ctx context.Context, changes ...Change) error {
	b, done := &s.batch, make(chan error, 1)
	b.mu.Lock()
	b.changes = append(b.changes, changes...)
	b.waiting = append(b.waiting, done)
	if !b.busy {
		b.busy = true
		go s.flush(context.WithoutCancel(ctx))
	}
	b.mu.Unlock()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// flush writes one batch after another, until no caller is waiting.
func (s *Store) flush(ctx context.Context) {
	b := &s.batch
	for {
		b.mu.Lock()
		changes, waiting := b.changes, b.waiting
		b.changes, b.waiting = nil, nil
		b.busy = len(waiting) > 0
		b.mu.Unlock()
		if len(waiting) == 0 {
			return
		}
		err := s.Write(ctx, func(ctx context.Context, tx Tx) error {
			for _, change := range changes {
				if err := change(ctx, tx); err != nil {
					return err
				}
			}
			return nil
		})
		for _, done := range waiting {
			done <- err
		}
	}
}

// Do runs a statement that returns nothing.
func (tx Tx) Do(ctx context.Context, statement string, args ...any) error {
	_, err := tx.ExecContext(ctx, statement, args...)
	return err
}

// wrap names the action in an error, and passes nil on.
func wrap(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", action, err)
}
