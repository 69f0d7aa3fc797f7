package publish

import (
	"context"
	"fmt"
	"slices"

	"sotto/forge"
	"sotto/internal/render"
	"sotto/models"
)

// statusName is the name of sotto's status on a commit. Branch rules refer to it.
const statusName = "sotto"

// A concern is a finding that is neither fixed nor dismissed.
type concern struct {
	render.Open
	// earlier is true if its comment was made on another commit.
	earlier bool
}

// stillOpen lists each open finding once, whether it has a comment or not.
func (p *poster) stillOpen(ctx context.Context, h history, moved []models.Finding) []concern {
	comments := h.in(stateOpen)
	open := make([]concern, len(comments))
	for i, c := range comments {
		open[i] = concern{render.Open{Path: c.Path, Severity: c.marker.Severity, URL: c.URL}, c.marker.Head != p.Head}
	}
	for rank, f := range slices.Concat(p.Report.Findings, p.Report.Notes) {
		m := p.markerFor(ctx, f)
		if i := slices.IndexFunc(comments, func(c marked) bool { return p.diff.covers(c.marker, m) }); i >= 0 {
			if !open[i].Severity.AtLeast(f.Severity) {
				open[i].Severity = f.Severity
			}
			continue
		}
		c := concern{Open: render.Open{Path: f.Path, Severity: f.Severity, Title: f.Title}}
		if rank >= len(p.Report.Findings) || overlaps(moved, f) {
			c.ID = shortID(f.Fingerprint)
		}
		open = append(open, c)
	}
	return open
}

func (p *poster) fails(c concern) bool { return c.Severity.AtLeast(p.policy(c.Path).FailOn) }

func (p *poster) verdict(open []concern, url string) forge.Status {
	status := forge.Status{State: forge.StateSuccess, Description: p.Report.Summary, URL: url}
	failing, earlier := 0, 0
	for _, c := range open {
		if p.fails(c) {
			failing++
		}
		if c.earlier {
			earlier++
		}
	}
	switch {
	case failing > 0:
		status.State, status.Description = forge.StateFailure, fmt.Sprintf("Findings to fix or dismiss: %d.", failing)
	case !p.Report.Complete:
		status.State = forge.StateError
	case earlier > 0:
		status.Description = fmt.Sprintf("Still open from earlier commits: %d. %s", earlier, status.Description)
	}
	return status
}

// Statuses is a forge that shows checks on commits.
type Statuses interface {
	SetStatus(ctx context.Context, ref forge.Ref, sha string, status forge.Status) error
}

// SetStatus sets sotto's status on a commit, even if ctx has ended: none may be
// left pending. If the account has no right to, that is a warning and no error.
func SetStatus(ctx context.Context, f Statuses, ref forge.Ref, head string, status forge.Status) (warning string, err error) {
	ctx, cancel := settling(ctx)
	defer cancel()
	status.Name = statusName
	if err = f.SetStatus(ctx, ref, head, status); Barred(err) {
		return "no commit status was set: " + err.Error(), nil
	}
	return "", err
}
