package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sotto/forge"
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
		duplicate := c.marker.Head == p.Head && slices.ContainsFunc(kept, func(older marked) bool {
			raced := older.marker.Head == p.Head && older.marker.Run != c.marker.Run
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
func (p *poster) withdraw(ctx context.Context, comments []marked, reviews []int64) error {
	ours := slices.DeleteFunc(slices.Clone(comments), func(c marked) bool { return c.marker.Run != p.run })
	errs := []error{p.remove(ctx, ours, nil)}
	// These are reviews whose comments could not be listed.
	for _, id := range reviews {
		if !inReview(ours, id) {
			errs = append(errs, p.removeReview(ctx, id))
		}
	}
	return errors.Join(errs...)
}

// remove deletes comments, and then each review that is left with none of kept.
func (p *poster) remove(ctx context.Context, comments, kept []marked) error {
	var errs []error
	for i, c := range comments {
		if err := unlessGone(p.forge.DeleteInlineComment(ctx, p.Ref, c.ID)); err != nil {
			errs = append(errs, fmt.Errorf("delete inline comment %d of %s: %w", c.ID, p.Ref, err))
		}
		if c.ReviewID != 0 && !inReview(kept, c.ReviewID) && !inReview(comments[i+1:], c.ReviewID) {
			errs = append(errs, p.removeReview(ctx, c.ReviewID))
		}
	}
	return errors.Join(errs...)
}

// removeReview deletes a review where the forge allows. GitHub keeps one that
// has been submitted.
func (p *poster) removeReview(ctx context.Context, id int64) error {
	err := unlessGone(p.forge.DeleteReview(ctx, p.Ref, id))
	if err != nil && !errors.Is(err, forge.ErrRefused) {
		return fmt.Errorf("delete review %d of %s: %w", id, p.Ref, err)
	}
	return nil
}

func inReview(comments []marked, id int64) bool {
	return slices.ContainsFunc(comments, func(c marked) bool { return c.ReviewID == id })
}
