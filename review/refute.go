package review

import (
	"context"
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/models"
	"sotto/review/internal/refute"
)

// refute drops an anchored candidate that needs no judge: CI already reports it, or the
// code shows it to be false or to have nothing to do with the change.
func (c *chunkReview) refute(ctx context.Context, cand *candidate, suggestion string, chunk chunker.Chunk) {
	for _, d := range c.diagnostics {
		reported := models.Finding{Title: d.Message, Category: cand.Category, Code: cand.Code}
		if d.Line >= cand.StartLine && d.Line <= cand.EndLine && sameClaim(reported, cand.Finding) {
			cand.drop(models.ReasonReported, "CI already says: "+oneLine(d.Message))
			return
		}
	}
	if !c.policy.Refute {
		return
	}
	switch {
	case !cand.place.Touched:
		cand.drop(models.ReasonUntouched, "the change does not touch these lines")
	case !cand.place.Beside && refute.ChangesNothing(cand.Code, suggestion, cand.Fix):
		cand.drop(models.ReasonRefuted, "its fix changes nothing")
	default:
		if name := refute.CalledUndefined(cand.Path, cand.Title+". "+cand.Evidence); name != "" {
			if lines, at := c.newSide(ctx, chunk, cand.StartLine); refute.Defined(name, lines, at) {
				cand.drop(models.ReasonRefuted, name+" is defined")
			}
		}
	}
}

// newSide returns the file after the change and the index of a line in it. If the file is
// not at hand or disagrees with the chunk, it returns the new side of the line's hunk instead.
func (c *chunkReview) newSide(ctx context.Context, chunk chunker.Chunk, line int) (lines []string, at int) {
	for _, h := range chunk.Hunks {
		shown := slices.DeleteFunc(slices.Clone(h.Lines), func(l models.Line) bool { return l.Kind == models.LineRemoved })
		if i := slices.IndexFunc(shown, func(l models.Line) bool { return l.Number == line }); i >= 0 {
			lines, at = nil, i
			for _, l := range shown {
				lines = append(lines, l.Text)
			}
		}
	}
	if c.in.Source == nil || lines == nil {
		return lines, at
	}
	content, err := c.in.Source.ReadFile(ctx, chunk.Path)
	if all := strings.Split(string(content), "\n"); err == nil && line <= len(all) && all[line-1] == lines[at] {
		return all, line - 1
	}
	return lines, at
}
