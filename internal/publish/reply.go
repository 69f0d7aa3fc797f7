package publish

import (
	"context"

	"sotto/forge"
	"sotto/internal/publish/marker"
)

// A Replier is a forge that can answer a comment.
type Replier interface {
	Reply(ctx context.Context, ref forge.Ref, head string, to forge.Comment, body string) error
}

// A Reply answers a comment.
type Reply struct {
	To forge.Comment
	// Key names what is answered. A pull request gets one reply for each.
	Key string
	// Body comes from package render.
	Body string
}

// ReplyRoom is how long a reply's Body may be beside its marker.
func ReplyRoom(f forge.Features) int {
	const markerRoom = 200
	return f.MaxBody - markerRoom
}

// Post posts the reply, unless it is among the existing comments, and
// returns it as one of them. A locked conversation, or a thread that has gone, is no error.
func (r Reply) Post(
	ctx context.Context, f Replier, pr forge.PullRequest, login string, existing []forge.Comment,
) (forge.Comment, error) {
	c := forge.Comment{Author: login, Body: marker.Marker{Kind: marker.KindReply, To: r.Key}.String() + "\n\n" + r.Body}
	for _, reply := range marker.Own(existing, login, marker.KindReply) {
		if reply.Marker.To == r.Key {
			return c, nil
		}
	}
	return c, ignoreUnsupported(f.Reply(ctx, pr.Ref, pr.HeadSHA, r.To, c.Body))
}
