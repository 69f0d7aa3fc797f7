package publish

import (
	"context"

	"sotto/forge"
	"sotto/internal/render"
	"sotto/internal/walkthrough"
)

// Walk leaves a pull request with one walkthrough, this one, and returns its address.
func Walk(ctx context.Context, f Forge, pr forge.PullRequest, login string, walk walkthrough.Walk) (string, error) {
	p := newPoster(f, Request{Ref: pr.Ref, Head: pr.HeadSHA, Login: login})
	return p.putOnly(ctx, kindWalk, render.WalkComment(marker{Kind: kindWalk, Head: p.Head}.String(), p.Head, walk, p.features.MaxBody))
}
