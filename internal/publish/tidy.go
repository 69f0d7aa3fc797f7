package publish

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// sameBody compares bodies as a forge may store them: trimmed, and with either
// line ending.
func sameBody(a, b string) bool {
	return strings.TrimSpace(withoutCR(a)) == strings.TrimSpace(withoutCR(b))
}

// repeats reports whether two comments are one create that landed twice.
func (c marked) repeats(other marked) bool { return sameBody(c.Body, other.Body) }

// duplicates parts our inline comments, oldest first, into those to keep and
// those that repeat an older one. The oldest always survives, so racing runs
// agree without speaking.
//
// Only comments on this head count. A run on an older head takes its own back,
// and if ours had yielded to them, none would be left.
func (p *poster) duplicates(comments []marked) (kept, extra []marked) {
	for _, c := range comments {
		duplicate := c.marker.Head == p.Head && c.marker.State == stateOpen && slices.ContainsFunc(kept, func(older marked) bool {
			raced := older.marker.Head == p.Head && older.marker.State != stateFixed && older.marker.Run != c.marker.Run
			return c.repeats(older) || raced && p.diff.covers(older.marker, c.marker)
		})
		if duplicate {
			extra = append(extra, c)
		} else {
			kept = append(kept, c)
		}
	}
	return kept, extra
}

// withdraw takes back all that this run posted.
func (p *poster) withdraw(ctx context.Context, comments []marked) error {
	var ours, others []marked
	for _, c := range comments {
		if c.marker.Run == p.run {
			ours = append(ours, c)
		} else {
			others = append(others, c)
		}
	}
	errs := []error{p.remove(ctx, ours, others)}
	for _, id := range p.reviews {
		if !inReview(comments, id) { // Its comments could not be listed.
			errs = append(errs, unlessGone(p.forge.DeleteReview(ctx, p.Ref, id)))
		}
	}
	return errors.Join(errs...)
}

// remove deletes comments, and then each review that is left with none of kept.
// Gitea can put the comments of racing runs in one review.
func (p *poster) remove(ctx context.Context, comments, kept []marked) error {
	var errs []error
	for i, c := range comments {
		errs = append(errs, unlessGone(p.forge.DeleteInlineComment(ctx, p.Ref, c.ID)))
		if c.ReviewID != 0 && !inReview(kept, c.ReviewID) && !inReview(comments[i+1:], c.ReviewID) {
			errs = append(errs, unlessGone(p.forge.DeleteReview(ctx, p.Ref, c.ReviewID)))
		}
	}
	return errors.Join(errs...)
}

func inReview(comments []marked, id int64) bool {
	return slices.ContainsFunc(comments, func(c marked) bool { return c.ReviewID == id })
}
