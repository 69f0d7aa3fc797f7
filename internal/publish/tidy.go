package publish

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sotto/internal/publish/history"
	"sotto/internal/publish/marker"
	"sotto/review"
)

// sameBody compares bodies as a forge may store them: trimmed, and with either
// line ending.
func sameBody(a, b string) bool {
	return strings.TrimSpace(withoutCR(a)) == strings.TrimSpace(withoutCR(b))
}

// duplicates parts our inline comments, oldest first, into those to keep and
// those that repeat an older one. The oldest always survives, so racing runs
// agree without speaking.
//
// Only comments on this head count. A run on an older head takes its own back,
// and if ours had yielded to them, none would be left.
func (p *poster) duplicates(comments []marker.Comment) (kept, extra []marker.Comment) {
	for _, c := range comments {
		duplicate := c.Marker.Head == p.Pull.HeadSHA && c.Marker.State == marker.Open &&
			slices.ContainsFunc(kept, func(older marker.Comment) bool {
				raced := older.Marker.Head == p.Pull.HeadSHA && older.Marker.State == marker.Open && !p.dismissed(older) &&
					older.Marker.Run != c.Marker.Run
				samePlace := len(older.Marker.Places) > 0 && len(c.Marker.Places) > 0 &&
					older.Marker.Places[0].Overlaps(c.Marker.Places[0])
				return sameBody(c.Body, older.Body) || raced && samePlace
			})
		if duplicate {
			extra = append(extra, c)
		} else {
			kept = append(kept, c)
		}
	}
	return kept, extra
}

func (p *poster) dismissed(c marker.Comment) bool {
	return slices.ContainsFunc(p.History.Entries, func(e history.Entry) bool {
		return e.ID == c.ID && e.State() != review.StateOpen
	})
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
			errs = append(errs, unlessGone(p.forge.DeleteReview(ctx, p.Pull.Ref, id)))
		}
	}
	return errors.Join(errs...)
}

// remove deletes comments, and then each review that is left with none of kept.
// Gitea can put the comments of racing runs in one review.
func (p *poster) remove(ctx context.Context, comments, kept []marker.Comment) error {
	var errs []error
	for i, c := range comments {
		errs = append(errs, unlessGone(p.forge.DeleteInlineComment(ctx, p.Pull.Ref, c.ID)))
		if c.ReviewID != 0 && !inReview(kept, c.ReviewID) && !inReview(comments[i+1:], c.ReviewID) {
			errs = append(errs, unlessGone(p.forge.DeleteReview(ctx, p.Pull.Ref, c.ReviewID)))
		}
	}
	return errors.Join(errs...)
}

func inReview(comments []marker.Comment, id int64) bool {
	return slices.ContainsFunc(comments, func(c marker.Comment) bool { return c.ReviewID == id })
}
