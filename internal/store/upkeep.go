package store

import (
	"context"
	"fmt"
	"time"

	"github.com/pressly/goose/v3"
)

// Limits say how much a store keeps.
type Limits struct {
	// Age applies to reports and answers.
	Age time.Duration
	// Memory is how long to remember a head that was settled, or a command that was run.
	Memory                   time.Duration
	AnswerBytes, ReportBytes int64
}

// Prune deletes what is past the limits, the least recently used first.
func (s *Store) Prune(ctx context.Context, limits Limits) error {
	for table, most := range map[string]int64{"answers": limits.AnswerBytes, "reports": limits.ReportBytes} {
		over, err := Select(ctx, s, Column[int64], `SELECT COALESCE(MAX(touched), 0) FROM
			(SELECT touched, SUM(size) OVER (ORDER BY touched DESC) AS total FROM `+table+`) AS sums WHERE total > $1`, most)
		if err == nil {
			err = s.deleteOlder(ctx, table, limits.Age, over[0])
		}
		if err != nil {
			return err
		}
	}
	for _, table := range []string{"requests", "pulls", "failures"} {
		if err := s.deleteOlder(ctx, table, limits.Memory, 0); err != nil {
			return err
		}
	}
	return s.Write(ctx, func(ctx context.Context, tx Tx) error {
		return tx.Do(ctx, `DELETE FROM reviews WHERE NOT EXISTS
			(SELECT 1 FROM reports r WHERE r.pull = reviews.pull AND r.head = reviews.head AND r.path = reviews.path)`)
	})
}

func (s *Store) deleteOlder(ctx context.Context, table string, age time.Duration, upTo int64) error {
	return s.Write(ctx, func(ctx context.Context, tx Tx) error {
		return tx.Do(ctx, `DELETE FROM `+table+` WHERE touched <= $1`, max(upTo, tx.Now-age.Milliseconds()))
	})
}

// ClaimTurn reports whether a chore is this server's to do now: no server has taken
// it within the interval.
func (s *Store) ClaimTurn(ctx context.Context, chore string, interval time.Duration) (mine bool, err error) {
	err = s.Write(ctx, func(ctx context.Context, tx Tx) error {
		taken, err := Select(ctx, tx, Column[string], `INSERT INTO chores VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET done = $2 WHERE chores.done <= $3 RETURNING name`, chore, tx.Now, tx.Now-interval.Milliseconds())
		mine = len(taken) > 0
		return err
	})
	return mine && err == nil, err
}

// CopyTo writes a consistent copy of a SQLite database to an empty or new file,
// even while a server is using it.
func (s *Store) CopyTo(ctx context.Context, path string) error {
	if s.dialect != goose.DialectSQLite3 {
		return fmt.Errorf("%w: back PostgreSQL up with pg_dump", ErrRefused)
	}
	_, err := s.db.ExecContext(ctx, `VACUUM INTO $1`, path)
	return wrap("copy the database", err)
}
