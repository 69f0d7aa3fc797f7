package publish

import (
	"context"
	"slices"

	"sotto/internal/publish/history"
	"sotto/internal/publish/marker"
	"sotto/internal/render"
	"sotto/models"
)

// updateComments edits the earlier comments whose findings were fixed, were
// dismissed, or are now thought graver. It returns how many were fixed.
func (p *poster) updateComments(ctx context.Context) (fixed int, err error) {
	for _, e := range p.History.Entries {
		graver := slices.IndexFunc(p.Report.Findings, func(f models.Finding) bool {
			return f.ID == e.Finding.ID && !e.Finding.Severity.AtLeast(f.Severity)
		})
		switch {
		case !e.HasComment():
		case e.Ignored && e.Marker.State != marker.Ignored:
			err = p.end(ctx, e, marker.Ignored, render.Ignored(e.IgnoredBy))
		case e.Marker.State != marker.Open:
		case p.isFixed(e):
			err = p.end(ctx, e, marker.Fixed, render.Fixed(p.Pull.HeadSHA))
			fixed++
		case graver >= 0:
			f := p.Report.Findings[graver]
			content := render.Comment{
				Marker:  e.Comment.WithFields(map[string]string{"severity": string(f.Severity)}),
				Finding: f,
			}
			err = ignoreNotFound(p.forge.EditInlineComment(ctx, p.Pull.Ref, e.Comment.ID, content.Body(p.features.MaxBody)))
		}
		if err != nil {
			return 0, err
		}
	}
	return fixed, nil
}

func (p *poster) isFixed(e history.Entry) bool {
	return slices.ContainsFunc(p.Report.Fixed, func(f models.Finding) bool { return f.ID == e.Finding.ID })
}

// end puts a notice at the top of a comment, and resolves its thread where the forge allows that.
func (p *poster) end(ctx context.Context, e history.Entry, state marker.State, notice string) error {
	if err := ignoreUnsupported(p.forge.ResolveThread(ctx, p.Pull.Ref, e.Comment.ID)); err != nil {
		return err
	}
	fields := map[string]string{"state": string(state)}
	if state == marker.Fixed && e.Resolved {
		fields["fixed_in"] = p.Pull.HeadSHA
	}
	body := e.Comment.WithFields(fields) + "\n\n" + notice + "\n\n" + e.Comment.Text()
	return ignoreNotFound(p.forge.EditInlineComment(ctx, p.Pull.Ref, e.Comment.ID, body))
}
