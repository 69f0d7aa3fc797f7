package publish

import (
	"context"
	"fmt"
	"slices"

	"sotto/models"
)

// reconcile returns the report as the pull request's history leaves it: without
// what was dismissed, and with open comments counted against the cap.
func (p *poster) reconcile(ctx context.Context, h history) models.Report {
	r := p.Report
	r.Findings, r.Notes, r.Dropped = []models.Finding{}, []models.Finding{}, append([]models.Finding{}, r.Dropped...)
	most, standing := p.policy("").MaxComments, len(h.in(stateOpen))
	dismissed, crowded := 0, 0
	for i, f := range slices.Concat(p.Report.Findings, p.Report.Notes) {
		m, wasNote := p.markerFor(ctx, f), i >= len(p.Report.Findings)
		switch {
		case h.names(m) || p.covered(h.in(stateIgnored, stateResolved), m):
			f.Reason, f.Detail = models.ReasonDismissed, "someone with write access dismissed it"
			r.Dropped = append(r.Dropped, f)
			dismissed++
		case wasNote && (f.Reason != models.ReasonCap || most == 0 || standing >= most || overlaps(r.Findings, f)):
			r.Notes = append(r.Notes, f)
		case p.covered(h.in(stateOpen), m):
			f.Reason, f.Detail = "", ""
			r.Findings = append(r.Findings, f)
		case most > 0 && standing >= most:
			f.Reason, f.Detail = models.ReasonCap, "the pull request has all the open comments that it may"
			r.Notes = append(r.Notes, f)
			crowded++
		default:
			f.Reason, f.Detail = "", ""
			r.Findings = append(r.Findings, f)
			standing++
		}
	}
	if dismissed > 0 {
		r.Summary += fmt.Sprintf(" Dismissed, and not shown: %d.", dismissed)
	}
	if crowded > 0 {
		r.Summary += fmt.Sprintf(" Listed as notes, since open comments fill the cap: %d.", crowded)
	}
	return r
}

func (p *poster) covered(comments []marked, m marker) bool {
	return slices.ContainsFunc(comments, func(c marked) bool { return p.diff.covers(c.marker, m) })
}

func overlaps(findings []models.Finding, f models.Finding) bool {
	return slices.ContainsFunc(findings, func(other models.Finding) bool {
		return other.Path == f.Path && other.StartLine <= f.EndLine && f.StartLine <= other.EndLine
	})
}
