// Package related finds what else in a repository bears on a chunk: the callers
// of what it alters, the definitions of what it calls, the design decisions
// that cover it and the history of its lines.
//
// It goes by syntax trees and infers no types, so it works on code that does
// not compile. Where a name could mean several things, it says nothing.
package related

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"sotto/internal/git"
	"sotto/internal/source/syntax"
	"sotto/models"
)

// A Repository is the repository around a change. A *git.Diff is one.
type Repository interface {
	Files
	Search(ctx context.Context, words, extensions []string, found func(git.Match)) error
	History(ctx context.Context, path string, ranges [][2]int, limit int) ([]string, error)
	TargetFiles(ctx context.Context, folders ...string) ([]string, error)
	ReadTargetFile(ctx context.Context, path string) ([]byte, error)
}

// An Index is the review.Index for one change. It is safe for concurrent use.
type Index struct {
	repo   Repository
	parser *syntax.Parser
	change models.Change

	// lock is a lock whose wait can be cancelled. It is held for a whole call of Related, and guards the fields below.
	lock     chan struct{}
	answers  map[[sha256.Size]byte]answer
	altered  map[string][]alteration
	searched map[query]*occurrences
	// edits holds the lines in the hunks of each file, from the first search on.
	edits map[string]map[lineID]bool
	// records is nil until the decision records have been read.
	records []record
}

type answer struct {
	snippets []models.Snippet
	err      error
}

// New returns the index of change, which is all or part of that in repo. It runs no git
// until it is asked something.
func New(repo Repository, change models.Change, parser *syntax.Parser) *Index {
	return &Index{
		repo: repo, parser: parser, change: change, lock: make(chan struct{}, 1),
		answers: map[[sha256.Size]byte]answer{}, altered: map[string][]alteration{}, searched: map[query]*occurrences{},
	}
}

// Related returns snippets for the changed lines of part, most useful first.
func (x *Index) Related(ctx context.Context, part models.File, how models.Relation) ([]models.Snippet, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%s %#v", how, part))
	select {
	case x.lock <- struct{}{}:
		defer func() { <-x.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if a, ok := x.answers[key]; ok {
		return slices.Clone(a.snippets), a.err
	}
	snippets, err := x.find(ctx, part, how)
	if err != nil {
		err = fmt.Errorf("find %s for %s: %w", how, part.Path, err)
	}
	if ctx.Err() == nil {
		x.answers[key] = answer{snippets, err}
	}
	return slices.Clone(snippets), err
}

func (x *Index) find(ctx context.Context, part models.File, how models.Relation) ([]models.Snippet, error) {
	switch lang := languageOf(part.Path); {
	case how == models.RelationCallers && lang != nil:
		return x.callers(ctx, part)
	case how == models.RelationDefinitions && lang != nil:
		return x.definitions(ctx, part)
	case how == models.RelationADRs:
		return x.decisions(ctx, part)
	case how == models.RelationHistory:
		return x.history(ctx, part)
	default:
		return nil, nil
	}
}

func (x *Index) read(ctx context.Context, path string) (*source, error) {
	return readSource(ctx, x.parser, x.repo, path)
}

// wholeFile returns the file of the change that part is cut from.
func (x *Index) wholeFile(part models.File) models.File {
	if i := slices.IndexFunc(x.change.Files, func(f models.File) bool { return f.Path == part.Path }); i >= 0 {
		return x.change.Files[i]
	}
	return part
}

// linesIn returns all the lines that file's hunks show.
func linesIn(file models.File) map[lineID]bool {
	lines := map[lineID]bool{}
	for l := range models.Lines(file.Hunks) {
		lines[lineID{l.Kind, l.Number}] = true
	}
	return lines
}

// textOf returns the text of the lines in a file's hunks that are of one of these kinds.
func textOf(file models.File, kinds ...models.LineKind) (lines []string) {
	for l := range models.Lines(file.Hunks) {
		if slices.Contains(kinds, l.Kind) {
			lines = append(lines, l.Text)
		}
	}
	return lines
}
