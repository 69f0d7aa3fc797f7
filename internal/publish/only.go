package publish

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sotto/forge"
	"sotto/internal/publish/marker"
)

// putOnly makes body the one comment of a kind, and returns its address. Of
// several the oldest survives, whichever run is looking.
func putOnly(
	ctx context.Context, f Conversation, ref forge.Ref, login string, kind marker.Kind, body string,
) (url string, err error) {
	for range createTries {
		if url, err = putOnce(ctx, f, ref, login, kind, body); err == nil || !worthRepeating(ctx, err) {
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
func putOnce(
	ctx context.Context, f Conversation, ref forge.Ref, login string, kind marker.Kind, body string,
) (string, error) {
	comments, err := f.Comments(ctx, ref)
	if err == nil && len(marker.Own(comments, login, kind)) == 0 {
		comments, err = createAndList(ctx, f, ref, login, body)
	}
	if err != nil {
		return "", err
	}
	there := marker.Own(comments, login, kind)
	oldest := there[0]
	if !sameBody(oldest.Body, body) {
		err = f.EditComment(ctx, ref, oldest.ID, body)
	}
	for _, c := range there[1:] {
		if err == nil && c.ID != oldest.ID {
			err = unlessGone(f.DeleteComment(ctx, ref, c.ID))
		}
	}
	if err != nil {
		return "", err
	}
	return oldest.URL, nil
}

// createAndList ends the list with the new comment, since a list can lag behind a write.
func createAndList(ctx context.Context, f Conversation, ref forge.Ref, login, body string) ([]forge.Comment, error) {
	created, err := f.CreateComment(ctx, ref, body)
	if err != nil {
		return nil, err
	}
	if created.Author != "" && !strings.EqualFold(created.Author, login) {
		err := fmt.Errorf("%w: they appear under %q, not %q; set SOTTO_BOT_LOGIN to %[2]q", errWrongLogin,
			created.Author, login)
		return nil, errors.Join(err, f.DeleteComment(ctx, ref, created.ID))
	}
	created.Author, created.Body = login, body
	comments, err := f.Comments(ctx, ref)
	return append(comments, created), err
}
