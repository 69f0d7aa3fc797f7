package publish

import (
	"context"

	"sotto/forge"
	"sotto/internal/render"
	"sotto/models"
)

// postSummary leaves the pull request with one summary, which says what this
// run found, and returns its address.
func (p *poster) postSummary(ctx context.Context, moved []models.Finding, past history, open []concern) (string, error) {
	m := marker{Kind: kindSummary, Head: p.Head}
	summary := render.Summary{Marker: m.String(), Head: p.Head, Report: p.Report, Moved: moved, Fixed: len(past.in(stateFixed))}
	for _, c := range open {
		if c.earlier {
			summary.Earlier = append(summary.Earlier, c.Open)
		} else if c.ID != "" && (p.fails(c) || p.blocks(c)) {
			summary.Holding = append(summary.Holding, c.Open)
		}
	}
	return p.putOnly(ctx, kindSummary, summary.Body(p.features.MaxBody))
}

// Failure makes the summary say that a head could not be reviewed, and returns its address.
func Failure(ctx context.Context, f Forge, ref forge.Ref, head, login, reason string) (string, error) {
	p := newPoster(f, Request{Ref: ref, Head: head, Login: login})
	return p.putOnly(ctx, kindSummary, render.Failure(marker{Kind: kindSummary, Head: head}.String(), head, reason, p.features.MaxBody))
}
