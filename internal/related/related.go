// Package related finds what else in a repository bears on a chunk: the callers
// of what it alters, the definitions of what it calls, the design decisions
// that cover it and the history of its lines.
//
// It knows languages by patterns and not by parsing, so it works on code that
// does not compile. Where a name could mean several things, it says nothing.
package related

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"sotto/internal/git"
	"sotto/models"
)

// An Index is the review.Index for one change. It is safe for concurrent use.
type Index struct {
	diff  *git.Diff
	files []models.File

	// turn is held for a whole question, and guards the rest.
	turn    chan struct{}
	answers map[[sha256.Size]byte]answer
}

type answer struct {
	snippets []models.Snippet
	err      error
}

// New returns the index of change, which is all or part of diff. It runs no git
// until it is asked something.
func New(diff *git.Diff, change models.Change) *Index {
	return &Index{
		diff: diff, files: change.Files, turn: make(chan struct{}, 1),
		answers: map[[sha256.Size]byte]answer{},
	}
}

// Related returns snippets for the changed lines of part, most useful first.
func (x *Index) Related(ctx context.Context, part models.File, how models.Relation) ([]models.Snippet, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%s %#v", how, part))
	select {
	case x.turn <- struct{}{}:
		defer func() { <-x.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	a, ok := x.answers[key]
	if !ok {
		if a.snippets, a.err = x.find(ctx, part, how); a.err != nil {
			a.err = fmt.Errorf("find %s for %s: %w", how, part.Path, a.err)
		}
		if ctx.Err() == nil {
			x.answers[key] = a
		}
	}
	return slices.Clone(a.snippets), a.err
}

func (x *Index) find(ctx context.Context, part models.File, how models.Relation) ([]models.Snippet, error) {
	switch how {
	case models.History:
		return x.history(ctx, part)
	default:
		return nil, nil
	}
}
