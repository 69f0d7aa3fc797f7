package publish

import (
	"context"
	"errors"

	"sotto/forge"
)

// ErrHeadMoved means that the pull request's head is no longer the commit that
// was reviewed.
var ErrHeadMoved = errors.New("the pull request's head has moved")

// errWrongLogin means that our comments appear under another account than the
// configured one, so that no later run would recognise them.
var errWrongLogin = errors.New("sotto would not know its own comments")

func ignoreUnsupported(err error) error {
	if forge.IsUnsupported(err) {
		return nil
	}
	return err
}

// isPermanent reports whether sending a failed write again could not help.
func isPermanent(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, forge.ErrRefused) || errors.Is(err, forge.ErrRateLimited) ||
		errors.Is(err, forge.ErrDenied) || errors.Is(err, forge.ErrNotFound)
}

// ignoreNotFound is for edits and deletions of a comment that someone may already have deleted.
func ignoreNotFound(err error) error {
	if errors.Is(err, forge.ErrNotFound) {
		return nil
	}
	return err
}
