package publish

import (
	"context"

	"sotto/forge"
	"sotto/internal/publish/marker"
)

// Walkthrough posts a walkthrough in place of any that the pull request has, and returns its address.
// The function body writes the comment, which must start with the marker and stay within limit characters.
func Walkthrough(
	ctx context.Context, f Conversation, pr forge.PullRequest, login string,
	body func(marker, head string, limit int) string,
) (string, error) {
	m := marker.Marker{Kind: marker.KindWalk, Head: pr.HeadSHA}
	return upsertComment(ctx, f, pr.Ref, login, m.Kind, body(m.String(), pr.HeadSHA, f.Features().MaxBody))
}
