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
	// Title and Diff are returned by Store.Review, and not by ListReports.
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
		err := tx.Do(ctx, `INSERT INTO reviews VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
			ON CONFLICT (pull, head, path) DO UPDATE SET title = $4, shadow = $5, complete = $6, findings = $7,
			calls = $8, seconds = $9, touched = $10, verdict = $11`,
			name.String(), r.Head, r.Path, Truncate(r.Title), r.Shadow, report.Complete,
			len(report.Findings)+len(report.Earlier), report.Usage.Calls, report.Usage.WallSeconds, tx.Now,
			string(report.Verdict))
		if err != nil {
			return err
		}
		return tx.Do(ctx, `INSERT INTO reports VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
			ON CONFLICT (pull, head, path) DO UPDATE
			SET url = $4, shadow = $5, summary = $6, size = $7, touched = $8, report = $9, diff = $10`,
			name.String(), r.Head, r.Path, r.URL, r.Shadow, report.Summary, len(data)+len(diff), tx.Now, data, diff)
	})
}

// Report returns the report on the whole of a head or, if head is empty, the
// pull request's latest report of any kind.
func (s *Store) Report(ctx context.Context, name Name, head string) (report models.Report, found bool, err error) {
	return First(ctx, s, func(r *models.Report) []any { return []any{scanReport(r)} }, `SELECT report FROM reports
		WHERE pull = $1 AND ($2 = '' OR head = $2 AND path = '') ORDER BY touched DESC LIMIT 1`, name.String(), head)
}

// scanReport decodes a report. One that the first release stored gains the lists that
// it lacks, and its verdict if that is known.
func scanReport(r *models.Report) ScanFunc {
	return func(value any) error {
		r.Gaps, r.Notices = []string{}, []string{}
		r.Earlier, r.Fixed = []models.Finding{}, []models.Finding{}
		err := JSON(r).Scan(value)
		if r.Verdict == "" && !r.Complete {
			r.Verdict = models.VerdictIncomplete
		}
		return err
	}
}

// ListReports lists the latest reports, the newest first.
func (s *Store) ListReports(ctx context.Context, limit int) ([]ReportInfo, error) {
	return Select(ctx, s, func(r *ReportInfo) []any {
		return []any{&r.URL, &r.Head, &r.Path, &r.Shadow, &r.Summary, Millis(&r.Time)}
	}, `SELECT url, head, path, shadow, summary, touched FROM reports ORDER BY touched DESC LIMIT $1`, limit)
}
