package publish

import (
	"context"

	"sotto/forge"
	"sotto/internal/publish/marker"
	"sotto/internal/render"
	"sotto/internal/walk"
)

// Walk leaves a pull request with one walkthrough, this one, and returns its address.
func Walk(ctx context.Context, f Conversation, pr forge.PullRequest, login string, walk walk.Walk) (string, error) {
	m := marker.Marker{Kind: marker.KindWalk, Head: pr.HeadSHA}
	return upsertComment(
		ctx,
		f,
		pr.Ref,
		login,
		m.Kind,
		render.WalkComment(m.String(), pr.HeadSHA, walk, f.Features().MaxBody),
	)
}
