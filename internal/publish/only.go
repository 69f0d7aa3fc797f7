package publish

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sotto/forge"
)

// putOnly makes body the one comment of a kind, and returns its address. Of
// several the oldest survives, whichever run is looking.
func (p *poster) putOnly(ctx context.Context, kind, body string) (url string, err error) {
	for range createTries {
		if url, err = p.putOnce(ctx, kind, body); err == nil || !worthRepeating(ctx, err) {
			break
		}
	}
	return url, err
}

// worthRepeating allows for a comment that was deleted under us, by a person or
// by a racing run.
func worthRepeating(ctx context.Context, err error) bool {
	return !errors.Is(err, errWrongLogin) && (!hopeless(ctx, err) || errors.Is(err, forge.ErrNotFound))
}

// putOnce lists before it creates, so it is safe to repeat.
func (p *poster) putOnce(ctx context.Context, kind, body string) (string, error) {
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
	if err != nil {
		return "", err
	}
	return oldest.URL, nil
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
