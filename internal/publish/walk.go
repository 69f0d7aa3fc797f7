package publish

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sotto/forge"
	"sotto/internal/render"
	"sotto/internal/walkthrough"
	"sotto/models"
)

// kindWalk marks the walkthrough.
const kindWalk = "walk"

// Walk leaves a pull request with one walkthrough, this one, and returns its address.
func Walk(ctx context.Context, f Forge, pr forge.PullRequest, login string, walk walkthrough.Walk) (url string, err error) {
	p := &poster{Request: Request{Ref: pr.Ref, Head: pr.HeadSHA, Login: login}, forge: f}
	body := render.WalkComment(marker{Kind: kindWalk, Head: p.Head}.String(), p.Head, walk, f.Features().MaxBody)
	for range createTries {
		if url, err = p.putOnly(ctx, kindWalk, body); err == nil || !worthRepeating(ctx, err) {
			break
		}
	}
	return url, err
}

// putOnly makes body the one comment of a kind. It lists before it creates, so it
// is safe to repeat. Of several the oldest survives, whichever run is looking.
func (p *poster) putOnly(ctx context.Context, kind, body string) (string, error) {
	comments, err := p.forge.Comments(ctx, p.Ref)
	if err == nil && len(own(comments, p.Login, kind)) == 0 {
		comments, err = p.createAndList(ctx, body)
	}
	if err != nil {
		return "", err
	}
	there := own(comments, p.Login, kind)
	oldest := there[0]
	if !sameBody(oldest.Body, body) {
		err = p.forge.EditComment(ctx, p.Ref, oldest.ID, body)
	}
	for _, c := range there[1:] {
		if err == nil && c.ID != oldest.ID {
			err = unlessGone(p.forge.DeleteComment(ctx, p.Ref, c.ID))
		}
	}
	return oldest.URL, err
}

// createAndList ends the list with the new comment, since a list can lag behind a write.
func (p *poster) createAndList(ctx context.Context, body string) ([]forge.Comment, error) {
	created, err := p.forge.CreateComment(ctx, p.Ref, body)
	if err != nil {
		return nil, err
	}
	if created.Author != "" && !strings.EqualFold(created.Author, p.Login) {
		err := fmt.Errorf("%w: they appear under %q, not %q; set SOTTO_BOT_LOGIN to %[2]q", errWrongLogin, created.Author, p.Login)
		return nil, errors.Join(err, p.forge.DeleteComment(ctx, p.Ref, created.ID))
	}
	created.Author, created.Body = p.Login, body
	comments, err := p.forge.Comments(ctx, p.Ref)
	return append(comments, created), err
}

// Standing returns a request's report without what was dismissed on the pull request. It posts nothing.
func Standing(ctx context.Context, f Forge, req Request) (models.Report, error) {
	p := &poster{
		Request: req, forge: f, features: f.Features(), diff: newDiff(req.Files),
		sources: map[string]source{}, writers: NewWriters(f, req.Ref),
	}
	past, err := p.recall(ctx)
	if err != nil {
		return models.Report{}, err
	}
	return p.reconcile(ctx, past), nil
}
