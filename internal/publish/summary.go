package publish

import (
	"context"
	"errors"
	"fmt"
	"strings"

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
	body := summary.Body(p.features.MaxBody)
	var err error
	for range createTries {
		var url string
		if url, err = p.putSummary(ctx, body); err == nil || !worthRepeating(ctx, err) {
			return url, err
		}
	}
	return "", err
}

// errWrongLogin means that our comments appear under another account than the
// configured one, so that no later run would recognise them.
var errWrongLogin = errors.New("sotto would not know its own comments")

// worthRepeating allows for a summary that was deleted under us, by a person or
// by a racing run.
func worthRepeating(ctx context.Context, err error) bool {
	return !errors.Is(err, errWrongLogin) && (!hopeless(ctx, err) || errors.Is(err, forge.ErrNotFound))
}

// putSummary lists before it creates, so it is safe to repeat. Of several
// summaries the oldest survives, whichever run is looking.
func (p *poster) putSummary(ctx context.Context, body string) (string, error) {
	there, err := p.listSummaries(ctx)
	if err == nil && len(there) == 0 {
		there, err = p.createSummary(ctx, body)
	}
	if err != nil {
		return "", err
	}
	oldest := there[0]
	if !sameBody(oldest.Body, body) {
		if err := p.forge.EditComment(ctx, p.Ref, oldest.ID, body); err != nil {
			return "", err
		}
	}
	for _, c := range there[1:] {
		if err := unlessGone(p.forge.DeleteComment(ctx, p.Ref, c.ID)); err != nil {
			return "", err
		}
	}
	return oldest.URL, nil
}

// createSummary posts a summary, and returns all that there are afterwards.
func (p *poster) createSummary(ctx context.Context, body string) ([]marked, error) {
	created, err := p.forge.CreateComment(ctx, p.Ref, body)
	if err != nil {
		return nil, err
	}
	if created.Author != "" && !strings.EqualFold(created.Author, p.Login) {
		err := fmt.Errorf("%w: they appear under %q, not %q; set SOTTO_BOT_LOGIN to %[2]q", errWrongLogin, created.Author, p.Login)
		return nil, errors.Join(err, p.forge.DeleteComment(ctx, p.Ref, created.ID))
	}
	there, err := p.listSummaries(ctx)
	if err == nil && len(there) == 0 {
		// The list lags behind the write.
		there = []marked{{Comment: created}}
	}
	return there, err
}

func (p *poster) listSummaries(ctx context.Context) ([]marked, error) {
	comments, err := p.forge.Comments(ctx, p.Ref)
	return own(comments, p.Login, kindSummary), err
}
