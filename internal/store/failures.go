package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"sotto/internal/secret"
)

// A Failure is a pull request whose last review failed or was cancelled.
type Failure struct {
	Pull, URL, Title string
	Outcome          Outcome
	Reason           string
	Time             time.Time
}

// SaveFailure stores a failure in place of the pull request's last one.
func (s *Store) SaveFailure(ctx context.Context, f Failure) error {
	return s.Write(ctx, func(ctx context.Context, tx Tx) error {
		return tx.Do(ctx, `INSERT INTO failures VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (pull) DO UPDATE
			SET url = $2, title = $3, outcome = $4, reason = $5, touched = $6`,
			f.Pull, f.URL, Truncate(f.Title), string(f.Outcome), Truncate(f.Reason), tx.Now)
	})
}

// Failures lists the failures of pull requests that have not been reviewed or queued since, the newest first.
func (s *Store) Failures(ctx context.Context, limit int) ([]Failure, error) {
	return Select(ctx, s, func(f *Failure) []any {
		return []any{&f.Pull, &f.URL, &f.Title, &f.Outcome, &f.Reason, Millis(&f.Time)}
	}, `SELECT f.pull, f.url, f.title, f.outcome, f.reason, f.touched FROM failures f
		JOIN pulls p ON p.name = f.pull AND p.outcome = f.outcome AND p.head <> ''
		WHERE f.pull NOT IN (SELECT name FROM work) ORDER BY f.touched DESC LIMIT $1`, limit)
}

// Truncate masks a text's secrets, shortens it, and replaces the bytes that either database would refuse as TEXT.
func Truncate(text string) string {
	const most = 1000
	text = strings.ReplaceAll(strings.ToValidUTF8(secret.Mask(text), "\ufffd"), "\x00", "\ufffd")
	if cut := fmt.Sprintf("%.*s", most, text); cut != text {
		return cut + "…"
	}
	return text
}
