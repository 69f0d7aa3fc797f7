package measure

import (
	"bytes"
	"context"
	"slices"

	"sotto/internal/feedback/outcome"
	"sotto/internal/publish/history"
	"sotto/internal/publish/marker"
	"sotto/models"
	"sotto/review"
)

// A merge is a pull request's code as it merged.
type merge struct {
	// files is its whole diff, from base to head. It is empty, and base nil, if that is not known.
	files      []models.File
	base, head review.Tree
	// rechecked is true if a review checked the open findings against head.
	rechecked bool
}

// fate says what became of a comment's defect. The review's own judgement decides
// wherever there is one. Without one, as when the last push was never reviewed, the comment's lines do.
func (m merge) fate(ctx context.Context, c *change, e history.Entry) (outcome.Fate, error) {
	switch {
	case e.Marker.State == marker.Fixed:
		return outcome.Changed, nil
	case m.rechecked && !e.Ignored && !e.Resolved, e.Marker.Head == c.head:
		return outcome.Kept, nil
	}
	fate := m.fateOfLines(ctx, e)
	if fate != outcome.Kept || !e.Resolved {
		return fate, nil
	}
	// A resolved thread whose defect was kept is learned as a rejection. So the
	// whole file must be as it was: a fix on other lines cannot be ruled out otherwise.
	if ok, err := c.obtain(ctx, e.Marker.Head); !ok {
		return outcome.Unknown, err
	}
	before, _ := c.repo.Tree(e.Marker.Head).ReadFile(ctx, e.Finding.Path)
	if after, _ := m.head.ReadFile(ctx, e.Finding.Path); before == nil || !bytes.Equal(before, after) {
		return outcome.Unknown, nil
	}
	return outcome.Kept, nil
}

// fateOfLines looks for the comment's lines in the merged code. It uses only the marker, so the reviewed
// commit may be gone. If the lines are still there but their neighbours changed, the fate is unknown.
func (m merge) fateOfLines(ctx context.Context, e history.Entry) outcome.Fate {
	if len(e.Marker.Places) == 0 || e.Marker.Places[0].Trace == nil {
		return outcome.Unknown
	}
	at, origin := e.Marker.Places[0], e.Marker.Origin
	paths := []string{e.Finding.Path} // The file may have been renamed.
	elsewhere := 0
	for _, f := range m.files {
		if f.Status == models.StatusRenamed && f.OldPath == e.Finding.Path {
			paths = append(paths, f.Path)
		} else if f.Path != e.Finding.Path {
			elsewhere += marker.AddedCopies(f, *at.Trace)
		}
	}
	now, err := readSources(ctx, m.head, paths)
	copies := now.find(*at.Trace)
	switch {
	case slices.ContainsFunc(copies, func(c marker.Copy) bool { return c.Exact }):
		return outcome.Kept
	case len(copies) >= at.Trace.Copies, err != nil, origin == nil, m.base == nil:
		return outcome.Unknown
	case len(copies)+elsewhere < at.Trace.Copies+origin.Elsewhere:
		return m.fateOfRemoved(ctx, e.Finding.Path, *origin, now)
	case len(at.Lines) == 0 && len(now) > 0: // A line such as "return nil" turns up in other files by chance.
		return outcome.Unknown
	}
	return outcome.Kept
}

// fateOfRemoved is for lines that are gone from a file. They count as
// changed only if the author removed them, and not a change on the target branch.
func (m merge) fateOfRemoved(ctx context.Context, path string, origin marker.Origin, now sources) outcome.Fate {
	names := []string{path}
	for _, f := range m.files {
		if f.Status == models.StatusRenamed {
			names = append(names, f.OldPath)
		}
	}
	base, err := readSources(ctx, m.base, names)
	targetChanged := slices.ContainsFunc(origin.Base, func(p marker.Passage) bool {
		return len(base.find(marker.Trace{Span: p.Span, Code: p.Code})) == 0
	})
	missing := func(line string) bool { return len(now.find(marker.Trace{Span: 1, Code: line})) == 0 }
	switch {
	case !targetChanged:
		return outcome.Changed
	case err == nil && len(origin.Added) > 0 && !slices.ContainsFunc(origin.Added, missing):
		return outcome.Kept
	}
	return outcome.Unknown
}

// sources are the files in which some code may be.
type sources []marker.Source

// readSources leaves out those that are empty, and returns the error of any that it could not read.
func readSources(ctx context.Context, files review.Tree, paths []string) (all sources, err error) {
	for _, path := range paths {
		if s, readErr := marker.ReadSource(ctx, files, path); readErr != nil {
			err = readErr
		} else if !s.Empty() {
			all = append(all, s)
		}
	}
	return all, err
}

func (all sources) find(t marker.Trace) (copies []marker.Copy) {
	for _, s := range all {
		copies = append(copies, s.Find(t)...)
	}
	return copies
}

// raised reports whether a finding stood on some lines of a commit, there or at
// another commit. Their code is empty if it is not known.
func (m merge) raised(entries []history.Entry, commit string, at models.Place, code string) bool {
	theirs := marker.Place{File: marker.Hash(at.Path), From: at.StartLine, To: at.EndLine}
	names := []string{theirs.File}
	lines := marker.LineHashes(code)
	for _, f := range m.files {
		if f.Status == models.StatusRenamed && (f.Path == at.Path || f.OldPath == at.Path) {
			names = append(names, marker.Hash(f.Path), marker.Hash(f.OldPath))
		}
	}
	return slices.ContainsFunc(entries, func(e history.Entry) bool {
		return slices.ContainsFunc(e.Marker.Places, func(ours marker.Place) bool {
			sharesLine := slices.ContainsFunc(ours.Lines, func(line string) bool { return slices.Contains(lines, line) })
			return e.Marker.Head == commit && ours.Overlaps(theirs) || slices.Contains(names, ours.File) && sharesLine
		})
	})
}
