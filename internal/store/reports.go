package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"sotto/models"
)

// A ReportInfo says which review a stored report is of.
type ReportInfo struct {
	URL  string `json:"url"`
	Head string `json:"head"`
	// Path is what a command limited the review to, or empty.
	Path    string    `json:"path"`
	Shadow  bool      `json:"shadow"`
	Summary string    `json:"summary"`
	Time    time.Time `json:"time"`
	// Title and Diff are read back by Review alone.
	Title string `json:"-"`
	Diff  Diff   `json:"-"`
}

// SaveReport stores a report in place of any on the same head and path.
func (s *Store) SaveReport(ctx context.Context, name Name, r ReportInfo, report models.Report) error {
	data, err := json.Marshal(report)
	if err != nil {
		return fmt.Errorf("encode the report: %w", err)
	}
	diff, _ := json.Marshal(r.Diff) // Strings and numbers always marshal.
	return s.Write(ctx, func(ctx context.Context, tx Tx) error {
		if err := tx.Do(ctx, `INSERT INTO reviews VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
			ON CONFLICT (pull, head, path) DO UPDATE
			SET title = $4, shadow = $5, complete = $6, findings = $7, calls = $8, seconds = $9, touched = $10, verdict = $11`,
			name.String(), r.Head, r.Path, Truncate(r.Title), r.Shadow, report.Complete, len(report.Findings)+len(report.Earlier),
			report.Usage.Calls, report.Usage.WallSeconds, tx.Now, string(report.Verdict)); err != nil {
			return err
		}
		return tx.Do(
			ctx,
			`INSERT INTO reports VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (pull, head, path) DO UPDATE
			SET url = $4, shadow = $5, summary = $6, size = $7, touched = $8, report = $9, diff = $10`,
			name.String(),
			r.Head,
			r.Path,
			r.URL,
			r.Shadow,
			report.Summary,
			len(data)+len(diff),
			tx.Now,
			data,
			diff,
		)
	})
}

// Report returns the report on the whole of a head or, if head is empty, the
// pull request's latest report of any kind.
func (s *Store) Report(ctx context.Context, name Name, head string) (report models.Report, ok bool, err error) {
	found, err := Select(ctx, s, Column[[]byte], `SELECT report FROM reports
		WHERE pull = $1 AND ($2 = '' OR head = $2 AND path = '') ORDER BY touched DESC LIMIT 1`, name.String(), head)
	if len(found) == 0 {
		return report, false, err
	}
	err = decodeReport(found[0], &report)
	return report, true, wrap("decode the report on "+name.String(), err)
}

// decodeReport gives a report of the first release the lists that it lacks, and its verdict if that is known.
func decodeReport(data []byte, r *models.Report) error {
	*r = models.Report{Gaps: []string{}, Notices: []string{}, Earlier: []models.Finding{}, Fixed: []models.Finding{}}
	err := json.Unmarshal(data, r)
	if r.Verdict == "" && !r.Complete {
		r.Verdict = models.VerdictIncomplete
	}
	return err
}

// ListReports lists the latest reports, the newest first.
func (s *Store) ListReports(ctx context.Context, limit int) ([]ReportInfo, error) {
	return Select(ctx, s, func(r *ReportInfo) []any {
		return []any{&r.URL, &r.Head, &r.Path, &r.Shadow, &r.Summary, Millis(&r.Time)}
	},
		`SELECT url, head, path, shadow, summary, touched FROM reports ORDER BY touched DESC LIMIT $1`, limit)
}
