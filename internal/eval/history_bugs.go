package eval

import (
	"cmp"
	"context"
	"slices"
	"time"
)

const (
	// A defect's lines are no further apart than maxDefectGap, and all within maxDefectSpan.
	maxDefectGap  = 10
	maxDefectSpan = 40
)

// escapedBugs returns up to want commits that brought in a bug, with their defects, starting from the newest fix.
func (h *history) escapedBugs(ctx context.Context, want int) (bugs []*commit, _ error) {
	fixes := slices.DeleteFunc(slices.Clone(h.commits), func(c *commit) bool { return !c.isFix() })
	fixes = fixes[:min(len(fixes), maxFixesPerCase*min(max(want, 10), len(fixes)))]
	deadline := time.Now().Add(maxSearchTime)
	for batch := range slices.Chunk(fixes, historyBatch) {
		patches, err := h.patches(ctx, batch, sourceGlobs())
		if err != nil {
			return nil, err
		}
		for i, fix := range batch {
			if len(bugs) == want || time.Now().After(deadline) {
				return bugs, nil
			}
			bug, lines, err := h.findCause(ctx, fix, sourceEdits(smallChange(patches[i])))
			if err != nil {
				return nil, err
			}
			if bug != nil && h.addDefect(ctx, bug, fix, lines) && len(bug.defects) == 1 {
				bugs = append(bugs, bug)
			}
		}
	}
	return bugs, nil
}

// addDefect records what a fix showed of the lines of a commit, and reports whether that is a sound and new label.
func (h *history) addDefect(ctx context.Context, bug, fix *commit, lines []codeLine) bool {
	d, ok := defectOn(lines)
	if !ok || !escaped(bug, fix) || revertWords.MatchString(bug.Subject) || !h.isReviewed(ctx, bug, d.Path) ||
		slices.ContainsFunc(bug.defects, func(known Defect) bool {
			return known.Path == d.Path && known.StartLine <= d.EndLine && d.StartLine <= known.EndLine
		}) {
		return false
	}
	d.Note = noteOf(fix.Commit)
	bug.defects, bug.fixes = append(bug.defects, d), append(bug.fixes, fix.ID)
	return true
}

// defectOn returns a range that holds at least half of some lines, or false if they are too scattered.
func defectOn(lines []codeLine) (Defect, bool) {
	slices.SortFunc(lines, func(a, b codeLine) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.number, b.number))
	})
	lines = slices.Compact(lines)
	first := 0
	for i, l := range lines {
		if i+1 < len(lines) && lines[i+1].path == l.path && lines[i+1].number-l.number <= maxDefectGap {
			continue
		}
		if 2*(i+1-first) >= len(lines) {
			d := Defect{Path: l.path, StartLine: lines[first].number, EndLine: l.number}
			return d, d.EndLine-d.StartLine < maxDefectSpan
		}
		first = i + 1
	}
	return Defect{}, false
}
