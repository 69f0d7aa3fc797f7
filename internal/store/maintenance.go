package store

import (
	"context"
	"time"
)

// Limits say how much a store keeps.
type Limits struct {
	// Age applies to reports and answers, and StateAge to what is remembered of pull requests and their commands.
	Age, StateAge            time.Duration
	AnswerBytes, ReportBytes int64
}

// Prune deletes what is past the limits, the least recently used first.
func (s *Store) Prune(ctx context.Context, limits Limits) error {
	for table, maxBytes := range map[string]int64{"answers": limits.AnswerBytes, "reports": limits.ReportBytes} {
		newestOverLimit, _, err := First(ctx, s, Column[int64], `SELECT COALESCE(MAX(touched), 0) FROM
			(SELECT touched, SUM(size) OVER (ORDER BY touched DESC) AS total FROM `+table+`) AS sums
			WHERE total > $1`, maxBytes)
		if err == nil {
			err = s.deleteOlder(ctx, table, limits.Age, newestOverLimit)
		}
		if err != nil {
			return err
		}
	}
	for _, table := range []string{"requests", "pulls", "failures"} {
		if err := s.deleteOlder(ctx, table, limits.StateAge, 0); err != nil {
			return err
		}
	}
	return s.Exec(ctx, `DELETE FROM reviews WHERE NOT EXISTS
		(SELECT 1 FROM reports r WHERE r.pull = reviews.pull AND r.head = reviews.head AND r.path = reviews.path)`)
}

// deleteOlder deletes the rows that are older than age, or were last used no later than the time upTo.
func (s *Store) deleteOlder(ctx context.Context, table string, age time.Duration, upTo int64) error {
	return s.Write(ctx, func(ctx context.Context, tx Tx) error {
		return tx.Do(ctx, `DELETE FROM `+table+` WHERE touched <= $1`, max(upTo, tx.Now-age.Milliseconds()))
	})
}

// ClaimTurn reports whether this server should run a periodic task now, because
// no server has claimed it within the interval.
func (s *Store) ClaimTurn(ctx context.Context, task string, interval time.Duration) (bool, error) {
	return s.Update(ctx, func(ctx context.Context, tx Tx) (bool, error) {
		return Exists(ctx, tx, `INSERT INTO chores VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET done = $2 WHERE chores.done <= $3 RETURNING name`,
			task, tx.Now, tx.Now-interval.Milliseconds())
	})
}
