package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"sotto/models"
)

// An ReviewSummary is a stored review in brief.
type ReviewSummary struct {
	Pull, Head, Path, Title string
	Shadow, Complete        bool
	// Verdict is empty for a complete review that the first release stored.
	Verdict         models.Verdict
	Findings, Calls int
	Seconds         float64
	Time            time.Time
}

func (s *Store) entries(ctx context.Context, rest string, args ...any) ([]ReviewSummary, error) {
	return Select(ctx, s, func(e *ReviewSummary) []any {
		return []any{
			&e.Pull, &e.Head, &e.Path, &e.Title, &e.Shadow, &e.Complete, &e.Verdict, &e.Findings, &e.Calls, &e.Seconds,
			Millis(&e.Time),
		}
	}, `SELECT pull, head, path, title, shadow, complete, verdict, findings, calls, seconds, touched FROM reviews `+
		rest, args...)
}

// ListReviews returns a page of the stored reviews, the newest first.
func (s *Store) ListReviews(ctx context.Context, offset, limit int) ([]ReviewSummary, error) {
	return s.entries(ctx, `ORDER BY touched DESC, pull, head, path LIMIT $1 OFFSET $2`, limit, offset)
}

// A Timing is how long a review took.
type Timing struct {
	Time    time.Time
	Seconds float64
}

// Timings returns those of the reviews that called a model, the oldest first.
// An empty repository means all.
func (s *Store) Timings(ctx context.Context, repository string, since time.Time) ([]Timing, error) {
	return Select(ctx, s, func(t *Timing) []any { return []any{Millis(&t.Time), &t.Seconds} },
		`SELECT touched, seconds FROM reviews WHERE calls > 0 AND touched >= $1
		AND ($2 = '' OR substr(pull, 1, length($2) + 1) = $2 || '#') ORDER BY touched`, since.UnixMilli(), repository)
}

// A Review is all that is stored of one.
type Review struct {
	ReviewSummary
	URL    string
	Report models.Report
	Diff   Diff
}

// Review returns the review of a head or, unless path is empty, of a part of it.
func (s *Store) Review(ctx context.Context, pull, head, path string) (r Review, ok bool, err error) {
	const where = `WHERE pull = $1 AND head = $2 AND path = $3`
	entries, err := s.entries(ctx, where, pull, head, path)
	if len(entries) == 0 {
		return r, false, err
	}
	found, err := Select(ctx, s, func(b *[2][]byte) []any { return []any{&r.URL, &b[0], &b[1]} },
		`SELECT url, report, diff FROM reports `+where, pull, head, path)
	if len(found) == 0 {
		return r, false, err
	}
	r.ReviewSummary = entries[0]
	err = errors.Join(decodeReport(found[0][0], &r.Report), json.Unmarshal(found[0][1], &r.Diff))
	return r, true, wrap("decode the review of "+pull, err)
}

// HasPull reports whether the server remembers a pull request, or has a report on it.
func (s *Store) HasPull(ctx context.Context, pull string) (bool, error) {
	found, err := Select(ctx, s, Column[string],
		`SELECT name FROM pulls WHERE name = $1 UNION SELECT pull FROM reviews WHERE pull = $1`, pull)
	return len(found) > 0, err
}
