package eval

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"sotto/internal/git"
	"sotto/internal/source/codeline"
)

const (
	// maxFixLines is the most lines of code that a fix may change, unless it names its cause. A larger one does more
	// than fix.
	maxFixLines = 40
	// maxBugAge bounds the time that blame takes. Older lines were seldom wrong when they were written.
	maxBugAge = 3 * 365 * 24 * time.Hour
	// maxRewrites is how many commits that altered some other part of a line are looked past.
	maxRewrites = 3
)

// A suspect is a line that a fix changed or added next to, with the words that the fix put in or took out there.
type suspect struct {
	codeLine
	changed []string
}

// An origin is a line as it stood in the commit that wrote it. The commit is nil if it cannot be a case.
type origin struct {
	commit *commit
	line   codeLine
}

// findCause returns the one commit that a fix shows to be wrong, and its lines at fault, or nil if that is in doubt.
func (h *history) findCause(ctx context.Context, fix *commit, edits []edit) (*commit, []codeLine, error) {
	if len(fix.causes) > 0 {
		return h.checkNamedCause(ctx, fix, edits)
	}
	if removed, added := changedCode(edits); len(removed)+len(added) > maxFixLines {
		return nil, nil, nil
	}
	suspects := changedLines(edits)
	if len(suspects) == 0 {
		// A fix that only adds is put down to a commit if that wrote the code on both sides of each addition.
		if slices.ContainsFunc(edits, func(e edit) bool { return e.before == nil || e.after == nil }) {
			return nil, nil, nil
		}
		suspects = besideAdditions(edits)
	}
	origins, err := h.trace(ctx, fix, fix, suspects, maxRewrites)
	if err != nil || len(origins) == 0 {
		return nil, nil, err
	}
	if lines := linesOf(origins[0].commit, origins); len(lines) == len(origins) {
		return origins[0].commit, lines, nil
	}
	return nil, nil, nil
}

// checkNamedCause trusts a fix that names its cause, and finds the lines at fault: those of the cause that the fix
// changed, or else the place from which the cause removed what the fix put back, or else those next to its edits.
func (h *history) checkNamedCause(ctx context.Context, fix *commit, edits []edit) (*commit, []codeLine, error) {
	changed, err := h.trace(ctx, fix, fix, changedLines(edits), maxRewrites)
	if err != nil {
		return nil, nil, err
	}
	if err := h.load(ctx, fix.causes...); err != nil {
		return nil, nil, err
	}
	for _, cause := range fix.causes {
		if lines := linesOf(cause, changed); lines != nil {
			return cause, lines, nil
		} else if lines := restoredLines(sourceEdits(cause.files), edits); lines != nil {
			return cause, lines, nil
		}
	}
	var near []suspect
	for _, e := range edits {
		for _, l := range slices.Concat(e.before, e.removed, e.after) {
			near = append(near, suspect{codeLine: l})
		}
	}
	beside, err := h.trace(ctx, fix, fix, near, maxRewrites)
	for _, cause := range fix.causes {
		if lines := linesOf(cause, beside); lines != nil {
			return cause, lines, err
		}
	}
	return nil, nil, err
}

func linesOf(c *commit, origins []origin) (lines []codeLine) {
	for _, o := range origins {
		if o.commit == c && c != nil {
			lines = append(lines, o.line)
		}
	}
	return lines
}

// changedLines returns the lines that a fix removed or altered, and did not merely move. Lines that could stand
// anywhere count only if there are no others, since blame often confuses them.
func changedLines(edits []edit) []suspect {
	_, added := changedCode(edits)
	var distinct, commonplace []suspect
	for _, e := range edits {
		for _, l := range e.removed {
			s := suspect{l, difference(words(e.removed...), words(e.added...))}
			switch {
			case len(words(l)) == 0 || hasCode(e.added, l):
			case codeline.Commonplace(l.text):
				commonplace = append(commonplace, s)
			case !hasCode(added, l):
				distinct = append(distinct, s)
			}
		}
	}
	if len(distinct) == 0 {
		return commonplace
	}
	return distinct
}

// besideAdditions returns the lines on each side of the new code that a fix adds.
func besideAdditions(edits []edit) (suspects []suspect) {
	removed, _ := changedCode(edits)
	for _, e := range edits {
		if slices.ContainsFunc(e.added, func(l codeLine) bool { return len(words(l)) > 0 && !hasCode(removed, l) }) {
			for _, l := range slices.Concat(e.before, e.after) {
				suspects = append(suspects, suspect{l, words(e.added...)})
			}
		}
	}
	return suspects
}

// restoredLines returns the places, as numbered after a commit, from which it removed code that its fix adds again.
func restoredLines(cause, fix []edit) (lines []codeLine) {
	_, kept := changedCode(cause)
	_, restored := changedCode(fix)
	for _, e := range cause {
		for _, l := range e.removed {
			if codeline.Commonplace(l.text) || !hasCode(restored, l) || hasCode(kept, l) {
				continue
			}
			if lines = append(lines, e.added...); e.added == nil {
				lines = append(lines, codeLine{path: l.path, number: max(1, e.start-1)}, codeLine{path: l.path, number: e.start})
			}
		}
	}
	return lines
}

// trace returns the origin of each of some lines, which are numbered as they stood before the commit from. It looks
// past up to rewrites commits that only rewrote a line.
func (h *history) trace(
	ctx context.Context, fix, from *commit, suspects []suspect, rewrites int,
) (origins []origin, _ error) {
	blamed, err := h.blame(ctx, fix, from, suspects)
	if err != nil {
		return nil, err
	}
	older := map[string][]suspect{}
	for i, o := range blamed {
		if o.commit == nil {
			origins = append(origins, o)
			continue
		}
		earlier, rewritten := o.rewriteOf(fix, suspects[i])
		_, changesCode := addedLine(sourceEdits(o.commit.files), o.line.path, o.line.number)
		switch {
		case rewritten && rewrites > 0:
			older[o.commit.ID] = append(older[o.commit.ID], suspect{earlier, suspects[i].changed})
		case rewritten || !changesCode:
			origins = append(origins, origin{})
		default:
			origins = append(origins, o)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(older)) {
		more, err := h.trace(ctx, fix, h.byName[id], older[id], rewrites-1)
		if err != nil {
			return nil, err
		}
		origins = append(origins, more...)
	}
	return origins, nil
}

// rewriteOf returns the line that a commit rewrote, if the bug must have been in that already: the commit altered only
// words that the fix left alone, or the fix blames some other commit.
func (o origin) rewriteOf(fix *commit, s suspect) (codeLine, bool) {
	earlier, altered, ok := earlierForm(allEdits(o.commit.files), o.line)
	if len(fix.causes) > 0 {
		return earlier, ok && !slices.Contains(fix.causes, o.commit)
	}
	return earlier, ok && !slices.ContainsFunc(altered, func(word string) bool { return slices.Contains(s.changed, word) })
}

// blame returns what git says of each suspect. A commit that it names is no longer taken for clean.
func (h *history) blame(ctx context.Context, fix, from *commit, suspects []suspect) ([]origin, error) {
	numbers := map[string][]int{}
	for _, s := range suspects {
		numbers[s.path] = append(numbers[s.path], s.number)
	}
	blamed := map[string]map[int]git.BlamedLine{}
	for path, lines := range numbers {
		var err error
		blamed[path], err = h.repo.Blame(ctx, git.BlameQuery{
			Commit: from.Parents[0], Path: path, Lines: lines, Since: fix.Committed.Add(-maxBugAge),
			FollowMoves: len(fix.causes) == 0, // Moving the code may be just what the named commit did wrong.
		})
		if err != nil && (ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded)) {
			return nil, err
		}
	}
	origins := make([]origin, len(suspects))
	for i, s := range suspects {
		at := blamed[s.path][s.number]
		c := h.byName[at.Commit]
		if c == nil {
			continue
		}
		c.suspected = true
		if err := h.load(ctx, c); err != nil {
			return nil, err
		}
		if line, ok := addedLine(allEdits(c.files), at.Path, at.Number); ok {
			origins[i] = origin{c, line}
		}
	}
	return origins, nil
}
