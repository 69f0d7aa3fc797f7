package publish

import (
	"context"
	"errors"
	"slices"

	"sotto/forge"
	"sotto/internal/render"
	"sotto/models"
)

// A draft is a finding on its way to becoming an inline comment.
type draft struct {
	// rank is the finding's index in the report.
	rank    int
	comment forge.Comment
}

// postInline posts the findings that have no comment yet. It returns how many
// comments of this run stand, and the findings that belong in the summary.
func (p *poster) postInline(ctx context.Context, earlier []marked) (int, []models.Finding, error) {
	drafts, unplaced := p.drafts(ctx, earlier)
	s := &sender{poster: p}
	sendErr := s.send(ctx, drafts)

	// Whatever went wrong, some comments may have landed.
	ctx, cancel := settling(ctx)
	defer cancel()
	posted, err := p.settle(ctx, earlier, s)
	if err := errors.Join(sendErr, err); err != nil {
		return 0, nil, err
	}
	var moved []models.Finding
	for _, rank := range slices.Sorted(slices.Values(append(unplaced, s.refused...))) {
		moved = append(moved, p.Report.Findings[rank])
	}
	return posted, moved, nil
}

func (p *poster) listInline(ctx context.Context) ([]marked, error) {
	comments, err := p.forge.InlineComments(ctx, p.Ref)
	return own(comments, p.Login, kindFinding), err
}

// drafts writes a comment for each finding that no earlier one covers, and
// returns the ranks of those that have no place on the diff.
func (p *poster) drafts(ctx context.Context, earlier []marked) (drafts []draft, unplaced []int) {
	for rank, f := range p.Report.Findings {
		m := p.markerFor(ctx, f)
		if p.covered(earlier, m) {
			continue
		}
		at, ok := p.diff.anchor(f, p.features.Ranges)
		if !ok {
			unplaced = append(unplaced, rank)
			continue
		}
		m.Model, m.Category, m.Confidence = p.Report.Model, f.Category, f.Confidence
		m.Threshold, m.Origin = p.policy(f.Path).MinConfidence, p.originOf(ctx, f, m.Places[0].Trace)
		content := render.Comment{Marker: m.String(), Finding: f, Suggest: p.features.Suggestions && at.exact}
		drafts = append(drafts, draft{rank, forge.Comment{
			Path: f.Path, StartLine: at.start, Line: at.line, Body: content.Body(p.features.MaxBody),
		}})
	}
	return drafts, unplaced
}

// settle takes this run's comments back if the head has moved, and otherwise
// removes duplicates. It returns how many of this run's comments stand.
func (p *poster) settle(ctx context.Context, comments []marked, s *sender) (int, error) {
	headErr := p.checkHead(ctx)
	var listErr error
	if s.sent > 0 {
		comments, listErr = p.listInline(ctx)
	}
	if errors.Is(headErr, ErrHeadMoved) {
		return 0, errors.Join(headErr, listErr, p.withdraw(ctx, comments))
	}
	if err := errors.Join(headErr, listErr); err != nil {
		return 0, err
	}
	kept, extra := p.duplicates(comments)
	lost := 0
	for _, c := range extra {
		if c.marker.Run == p.run && !slices.ContainsFunc(kept, c.repeats) {
			lost++
		}
	}
	return s.landed - lost, p.remove(ctx, extra, kept)
}
