package publish

import (
	"context"
	"slices"

	"sotto/internal/outcome"
	"sotto/models"
	"sotto/review"
)

// A Merged change is a pull request as it merged.
type Merged struct {
	// Files is its whole diff, with three lines of context, from Base to Head.
	Files []models.File
	// Base is nil, and Files empty, if the diff is not known.
	Base, Head review.Tree
}

// Fate says what became of a comment's own lines. It goes by the marker alone, so
// it needs none of the commits between, nor the one that was reviewed.
func (m Merged) Fate(ctx context.Context, c Posted) outcome.Fate {
	if len(c.marker.Places) == 0 || c.marker.Places[0].Trace == nil {
		return outcome.Unknown
	}
	at, from := c.marker.Places[0], c.marker.Origin
	homes, elsewhere := []string{c.Finding.Path}, 0
	for _, f := range m.Files {
		if f.Status == models.StatusRenamed && f.OldPath == c.Finding.Path {
			homes = append(homes, f.Path)
		} else if f.Path != c.Finding.Path {
			elsewhere += addedCopies(f, *at.Trace)
		}
	}
	now, err := readSources(ctx, m.Head, homes)
	copies, exact := now.find(*at.Trace)
	switch {
	case exact, copies >= at.Trace.Copies:
		return outcome.Kept
	case err != nil, from == nil, m.Base == nil:
		return outcome.Unknown
	case copies+elsewhere < at.Trace.Copies+from.Elsewhere:
		return m.blame(ctx, c.Finding.Path, *from, now)
	case len(at.Lines) == 0 && len(now) > 0: // A line such as "return nil" turns up in other files by chance.
		return outcome.Unknown
	}
	return outcome.Kept
}

// blame says whose doing it is that a place's lines are gone from a file.
func (m Merged) blame(ctx context.Context, path string, from origin, now sources) outcome.Fate {
	names := []string{path}
	for _, f := range m.Files {
		if f.Status == models.StatusRenamed {
			names = append(names, f.OldPath)
		}
	}
	base, err := readSources(ctx, m.Base, names)
	targetChanged := slices.ContainsFunc(from.Base, func(p passage) bool {
		copies, _ := base.find(trace{Span: p.Span, Code: p.Code})
		return copies == 0
	})
	switch {
	case !targetChanged:
		return outcome.Changed
	case err == nil && len(from.Added) > 0 && now.hold(from.Added):
		return outcome.Kept
	}
	return outcome.Unknown
}

// sources are the files in which some code may be.
type sources []source

// readSources leaves out those that are empty, and returns the error of any that it could not read.
func readSources(ctx context.Context, files review.Tree, paths []string) (all sources, err error) {
	for _, path := range paths {
		if s := readSource(ctx, files, path); s.err != nil {
			err = s.err
		} else if len(s.lines) > 0 {
			all = append(all, s)
		}
	}
	return all, err
}

func (all sources) find(t trace) (total int, exact bool) {
	for _, s := range all {
		copies, found := s.find(t)
		total, exact = total+copies, exact || found
	}
	return total, exact
}

// hold reports whether there is a line for each of the hashes.
func (all sources) hold(lines []string) bool {
	return !slices.ContainsFunc(lines, func(h string) bool {
		copies, _ := all.find(trace{Span: 1, Code: h})
		return copies == 0
	})
}

// Raised reports whether one of the comments speaks of some lines of a commit.
// Their code is empty if it is not known.
func (m Merged) Raised(comments []Posted, commit string, at models.Place, code string) bool {
	theirs := marker{Head: commit, Places: []place{{File: hash(at.Path), From: at.StartLine, To: at.EndLine, Lines: lineHashes(code)}}}
	d := newDiff(m.Files)
	return slices.ContainsFunc(comments, func(c Posted) bool { return d.covers(c.marker, theirs) })
}
