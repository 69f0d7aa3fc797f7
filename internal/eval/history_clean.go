package eval

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"sotto/internal/source/codeline"
)

const (
	// minCleanAge is how long a clean commit's code must have stood. In a young repository, it is enough that the
	// commit is in the older half of the history.
	minCleanAge = 180 * 24 * time.Hour
	// maxCleanPerCase is how many commits are read for each clean case that is wanted.
	maxCleanPerCase = 50
	// likeSize is the ratio of changed lines at which the search for a better match ends.
	likeSize = 1.5
)

// cleanCommits returns a clean commit for each buggy one, while there are any. They are matched on size, which
// would otherwise tell the two kinds apart.
func (h *history) cleanCommits(ctx context.Context, bugs []*commit) (matched []*commit, _ error) {
	var old, clean []*commit
	for i, c := range h.commits {
		kind := kindOf(c.Subject)
		if (h.head.Committed.Sub(c.Committed) >= minCleanAge || i >= len(h.commits)/2) && !c.suspected &&
			(kind == commitOther || kind == commitFix) && len(old) < maxCleanPerCase*len(bugs) {
			old = append(old, c)
		}
	}
	latest := map[string]string{}
	for batch := range slices.Chunk(old, historyBatch) {
		if err := h.load(ctx, batch...); err != nil {
			return nil, err
		}
		for _, c := range batch {
			if h.stillStands(ctx, c, latest) {
				clean = append(clean, c)
			}
		}
		var worst float64
		if matched, worst = matchBySize(bugs, clean); len(matched) == len(bugs) && worst <= likeSize {
			break
		}
	}
	return matched, ctx.Err()
}

// stillStands reports whether a commit wrote new code, and each run of it is in the newest commit with nothing
// changed or put in between. It keeps the code of that commit's files in latest.
func (h *history) stillStands(ctx context.Context, c *commit, latest map[string]string) bool {
	edits := sourceEdits(c.files)
	for _, e := range edits {
		if e.added == nil {
			continue
		}
		path := e.added[0].path
		if _, ok := latest[path]; !ok {
			content, _ := h.repo.Tree(h.head.ID).ReadUnmasked(ctx, path) // A file that has gone holds no code.
			latest[path] = bareCode(string(content))
		}
		var run strings.Builder
		for _, l := range e.added {
			run.WriteString(l.text + "\n")
		}
		if !strings.Contains(latest[path], bareCode(run.String())) {
			return false
		}
	}
	removed, added := changedCode(edits)
	i := slices.IndexFunc(added, func(l codeLine) bool { return !codeline.Commonplace(l.text) && !hasCode(removed, l) })
	return i >= 0 && h.isReviewed(ctx, c, added[i].path)
}

// bareCode returns the lines of code in a text, without comments or spacing, and each between two line feeds.
func bareCode(text string) string {
	var b strings.Builder
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		if !notCode.MatchString(line) {
			b.WriteString("\n" + codeline.Squeeze(endComment.ReplaceAllString(line, "")))
		}
	}
	return b.String() + "\n"
}

// matchBySize gives each buggy commit in turn the clean one that is nearest in size. Worst is the greatest ratio.
func matchBySize(bugs, clean []*commit) (matched []*commit, worst float64) {
	clean = slices.Clone(clean)
	for _, bug := range bugs[:min(len(bugs), len(clean))] {
		best, least := 0, math.Inf(1)
		for i, c := range clean {
			a, b := float64(bug.changedLines()), float64(c.changedLines())
			if ratio := max(a/b, b/a); ratio < least {
				best, least = i, ratio
			}
		}
		matched, worst = append(matched, clean[best]), max(worst, least)
		clean = slices.Delete(clean, best, best+1)
	}
	return matched, worst
}
