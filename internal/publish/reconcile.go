package publish

import (
	"context"
	"fmt"
	"slices"

	"sotto/models"
)

// Standing returns a request's report without what was dismissed on the pull request. It posts nothing.
func Standing(ctx context.Context, f Forge, req Request) (models.Report, error) {
	p := newPoster(f, req)
	past, err := p.recall(ctx)
	if err != nil {
		return models.Report{}, err
	}
	return p.reconcile(ctx, past), nil
}

// reconcile returns the report as the pull request's history leaves it: without
// what was dismissed, and with open comments counted against the cap.
func (p *poster) reconcile(ctx context.Context, h history) models.Report {
	r := p.Report
	r.Findings, r.Notes, r.Dropped = []models.Finding{}, []models.Finding{}, append([]models.Finding{}, r.Dropped...)
	most, standing := p.policy("").MaxComments, len(h.in(stateOpen))
	dismissed, crowded := 0, 0
	for i, f := range slices.Concat(p.Report.Findings, p.Report.Notes) {
		f, stands := p.undismissed(ctx, h, f)
		m, wasNote := p.markerFor(ctx, f), i >= len(p.Report.Findings)
		switch {
		case !stands:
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

// undismissed returns a finding at those of its places that nobody dismissed,
// so that one dismissal does not hide the same defect in new code. If there are
// none, it returns the finding as it is, and false.
func (p *poster) undismissed(ctx context.Context, h history, f models.Finding) (models.Finding, bool) {
	m := p.markerFor(ctx, f)
	if h.names(m) {
		return f, false
	}
	lead := models.Place{Path: f.Path, StartLine: f.StartLine, EndLine: f.EndLine, Fingerprint: f.Fingerprint}
	all, left := append([]models.Place{lead}, f.AlsoAt...), []models.Place{}
	for i, at := range m.Places {
		if !p.covered(h.in(stateIgnored, stateResolved), marker{Head: m.Head, Places: []place{at}}) {
			left = append(left, all[i])
		}
	}
	if len(left) == 0 {
		return f, false
	}
	if at := left[0]; at != lead {
		f.Path, f.StartLine, f.EndLine, f.Fingerprint = at.Path, at.StartLine, at.EndLine, at.Fingerprint
		f.Code, f.Suggestion = p.diff.code(at.Path, at.StartLine, at.EndLine), ""
	}
	f.AlsoAt = append([]models.Place{}, slices.Concat(left[1:], all[len(m.Places):])...)
	return f, true
}

func (p *poster) covered(comments []marked, m marker) bool {
	return slices.ContainsFunc(comments, func(c marked) bool { return p.diff.covers(c.marker, m) })
}

func overlaps(findings []models.Finding, f models.Finding) bool {
	return slices.ContainsFunc(findings, func(other models.Finding) bool {
		return other.Path == f.Path && other.StartLine <= f.EndLine && f.StartLine <= other.EndLine
	})
}
