package review

import (
	"context"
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

// newSide returns the file after the change, or as much as the chunk shows of
// the hunk around a line, and the index of that line in it.
func (c *chunkReview) newSide(ctx context.Context, chunk chunker.Chunk, line int) (lines []string, at int) {
	var text string
	for _, h := range chunk.Hunks {
		var shown []string
		found := false
		for _, l := range h.Lines {
			if l.Kind == models.LineRemoved {
				continue
			}
			if l.Number == line {
				at, text = len(shown), l.Text
				found = true
			}
			shown = append(shown, l.Text)
		}
		if found {
			lines = shown
		}
	}
	if c.in.Source != nil {
		if content, err := c.in.Source.ReadFile(ctx, chunk.Path); err == nil {
			if all := strings.Split(string(content), "\n"); line <= len(all) && all[line-1] == text {
				return all, line - 1
			}
		}
	}
	return lines, at
}
