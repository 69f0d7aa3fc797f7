package publish

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sotto/forge"
	"sotto/internal/publish/marker"
)

// upsertComment makes body the one comment of a kind, and returns its address. Of
// several the oldest survives, whichever run is looking.
func upsertComment(
	ctx context.Context, f Conversation, ref forge.Ref, login string, kind marker.Kind, body string,
) (url string, err error) {
	for range maxCreateAttempts {
		if url, err = tryUpsert(ctx, f, ref, login, kind, body); err == nil || !shouldRetryUpsert(ctx, err) {
			break
		}
	}
	return url, err
}

// shouldRetryUpsert also retries "not found", since a person or another run may have deleted the comment just then.
func shouldRetryUpsert(ctx context.Context, err error) bool {
	return !errors.Is(err, errWrongLogin) && (!isPermanent(ctx, err) || errors.Is(err, forge.ErrNotFound))
}

// tryUpsert lists before it creates, so it is safe to repeat.
func tryUpsert(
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
			err = ignoreNotFound(f.DeleteComment(ctx, ref, c.ID))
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
