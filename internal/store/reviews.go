package store

import (
	"context"
	"time"

	"sotto/models"
)

// A ReviewSummary is the line of a stored review in a list.
type ReviewSummary struct {
	Pull, Head, Path, Title string
	Shadow, Complete        bool
	// Verdict is empty for a complete review that the first release stored.
	Verdict         models.Verdict
	Findings, Calls int
	Seconds         float64
	Time            time.Time
}

const summaryColumns = `pull, head, path, title, reviews.shadow, complete, verdict, findings, calls, seconds,
	reviews.touched`

func summaryFields(r *ReviewSummary) []any {
	return []any{
		&r.Pull, &r.Head, &r.Path, &r.Title, &r.Shadow, &r.Complete, &r.Verdict, &r.Findings, &r.Calls, &r.Seconds,
		Millis(&r.Time),
	}
}

// ListReviews returns a page of the stored reviews, the newest first.
func (s *Store) ListReviews(ctx context.Context, offset, limit int) ([]ReviewSummary, error) {
	return Select(ctx, s, summaryFields,
		`SELECT `+summaryColumns+` FROM reviews ORDER BY touched DESC, pull, head, path LIMIT $1 OFFSET $2`,
		limit, offset)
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
		AND ($2 = '' OR substr(pull, 1, length($2) + 1) = $2 || '#') ORDER BY touched`,
		since.UnixMilli(), repository)
}

// A Review is a stored review with its report and its diff.
type Review struct {
	ReviewSummary
	URL    string
	Report models.Report
	Diff   Diff
}

// Review returns the review of a head or, unless path is empty, of a part of it.
func (s *Store) Review(ctx context.Context, pull, head, path string) (r Review, found bool, err error) {
	return First(ctx, s, func(r *Review) []any {
		return append(summaryFields(&r.ReviewSummary), &r.URL, scanReport(&r.Report), JSON(&r.Diff))
	}, `SELECT `+summaryColumns+`, url, report, diff FROM reviews JOIN reports USING (pull, head, path)
		WHERE pull = $1 AND head = $2 AND path = $3`, pull, head, path)
}

// HasPull reports whether the server remembers a pull request, or has a report on it.
func (s *Store) HasPull(ctx context.Context, pull string) (bool, error) {
	return Exists(ctx, s, `SELECT name FROM pulls WHERE name = $1 UNION SELECT pull FROM reviews WHERE pull = $1`, pull)
}
