package review

import (
	"context"
	"strings"

	"sotto/chunker"
	"sotto/models"
	"sotto/review/internal/refute"
)

// check drops a placed candidate that needs no judge: CI already says it, or the code
// shows it to be beside the point or false.
func (w *worker) check(ctx context.Context, c *candidate, suggestion string, chunk chunker.Chunk) {
	for _, d := range w.diagnostics {
		reported := models.Finding{Title: d.Message, Category: c.Category, Code: c.Code}
		if d.Line >= c.StartLine && d.Line <= c.EndLine && sameClaim(reported, c.Finding) {
			c.drop(models.ReasonReported, "CI already says: "+oneLine(d.Message))
			return
		}
	}
	if !w.policy.Refute {
		return
	}
	switch {
	case !c.place.Touched:
		c.drop(models.ReasonUntouched, "the change does not touch these lines")
	case !c.place.Beside && refute.ChangesNothing(c.Code, suggestion, c.Fix):
		c.drop(models.ReasonRefuted, "its fix changes nothing")
	default:
		if name := refute.CalledUndefined(c.Path, c.Title+". "+c.Evidence); name != "" {
			if lines, at := w.newSide(ctx, chunk, c.StartLine); refute.Defined(name, lines, at) {
				c.drop(models.ReasonRefuted, name+" is defined")
			}
		}
	}
}

// newSide returns the file after the change, or as much as the chunk shows of
// the hunk around a line, and the index of that line in it.
func (w *worker) newSide(ctx context.Context, chunk chunker.Chunk, line int) (lines []string, at int) {
	var text string
	for _, h := range chunk.Hunks {
		var shown []string
		found := false
		for _, l := range h.Lines {
			if l.Kind == models.LineRemoved {
				continue
			}
			if l.Number == line {
				at, text, found = len(shown), l.Text, true
			}
			shown = append(shown, l.Text)
		}
		if found {
			lines = shown
		}
	}
	if w.source != nil {
		if content, err := w.source.ReadFile(ctx, chunk.Path); err == nil {
			if all := strings.Split(string(content), "\n"); line <= len(all) && all[line-1] == text {
				return all, line - 1
			}
		}
	}
	return lines, at
}
