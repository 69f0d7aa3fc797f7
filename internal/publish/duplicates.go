package publish

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sotto/internal/publish/history"
	"sotto/internal/publish/marker"
)

// sameBody compares bodies as a forge may store them: trimmed, and with either
// line ending.
func sameBody(a, b string) bool {
	return strings.TrimSpace(withoutCR(a)) == strings.TrimSpace(withoutCR(b))
}

// duplicates divides the account's inline comments, oldest first, into those to keep and
// those that repeat an older one. The oldest always stays, so two runs that race reach the same result.
func (p *poster) duplicates(comments []marker.Comment) (kept, extra []marker.Comment) {
	for _, c := range comments {
		if slices.ContainsFunc(kept, func(older marker.Comment) bool { return p.repeats(c, older) }) {
			extra = append(extra, c)
		} else {
			kept = append(kept, c)
		}
	}
	return kept, extra
}

// repeats reports whether a comment was sent twice, or was posted by a run that raced the older one's.
// Only comments on this head count, because a run on an older head deletes its own.
func (p *poster) repeats(c, older marker.Comment) bool {
	for _, m := range []marker.Marker{c.Marker, older.Marker} {
		if m.Head != p.Pull.HeadSHA || m.State != marker.Open || len(m.Places) == 0 {
			return false
		}
	}
	if sameBody(c.Body, older.Body) || c.Marker.ID != "" && c.Marker.ID == older.Marker.ID {
		return true
	}
	// A comment that this run knew of was already weighed against its findings.
	raced := c.Marker.Run != older.Marker.Run && !p.inHistory(older)
	return raced && c.Marker.Places[0].Overlaps(older.Marker.Places[0])
}

func (p *poster) inHistory(c marker.Comment) bool {
	return slices.ContainsFunc(p.History.Entries, func(e history.Entry) bool { return e.Comment.ID == c.ID })
}

// withdraw takes back all that this run posted.
func (p *poster) withdraw(ctx context.Context, comments []marker.Comment) error {
	var ours, others []marker.Comment
	for _, c := range comments {
		if c.Marker.Run == p.run {
			ours = append(ours, c)
		} else {
			others = append(others, c)
		}
	}
	errs := []error{p.remove(ctx, ours, others)}
	for _, id := range p.reviews {
		if !inReview(comments, id) { // Its comments could not be listed.
			errs = append(errs, ignoreNotFound(p.forge.DeleteReview(ctx, p.Pull.Ref, id)))
		}
	}
	return errors.Join(errs...)
}

// remove deletes comments, and then each review that is left with none of kept.
// Gitea can put the comments of racing runs in one review.
func (p *poster) remove(ctx context.Context, comments, kept []marker.Comment) error {
	var errs []error
	for i, c := range comments {
		errs = append(errs, ignoreNotFound(p.forge.DeleteInlineComment(ctx, p.Pull.Ref, c.ID)))
		if c.ReviewID != 0 && !inReview(kept, c.ReviewID) && !inReview(comments[i+1:], c.ReviewID) {
			errs = append(errs, ignoreNotFound(p.forge.DeleteReview(ctx, p.Pull.Ref, c.ReviewID)))
		}
	}
	return errors.Join(errs...)
}

func inReview(comments []marker.Comment, id int64) bool {
	return slices.ContainsFunc(comments, func(c marker.Comment) bool { return c.ReviewID == id })
}
