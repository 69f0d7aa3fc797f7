package review

import (
	"context"
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/models"
	"sotto/review/internal/anchor"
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
		c.refuteByTree(ctx, cand, chunk)
	}
}

// refuteByTree drops a candidate that calls a name undefined or unused, if the file's syntax tree shows otherwise.
func (c *chunkReview) refuteByTree(ctx context.Context, cand *candidate, chunk chunker.Chunk) {
	undefined := refute.CalledUndefined(cand.Path, cand.Title+". "+cand.Evidence)
	unused := refute.CalledUnused(cand.Title, cand.Evidence)
	if len(undefined)+len(unused) == 0 {
		return
	}
	// One name that the tree cannot vouch for keeps the whole finding.
	at, ok := c.passage(ctx, chunk, cand.place)
	switch {
	case !ok:
	case slices.ContainsFunc(undefined, func(name string) bool { return !c.in.Syntax.Defines(ctx, at, name) }):
	case slices.ContainsFunc(unused, func(name string) bool { return !c.in.Syntax.Uses(ctx, at, name) }):
	case len(undefined) > 0:
		cand.drop(models.ReasonRefuted, undefined[0]+" is defined")
	default:
		cand.drop(models.ReasonRefuted, unused[0]+" is used")
	}
}

// passage returns a place in the file after the change. If the file is not at hand or disagrees with the chunk, it
// returns the place in its hunk. It reports false if there is no Syntax to ask, or the place has no lines.
func (c *chunkReview) passage(ctx context.Context, chunk chunker.Chunk, place anchor.Place) (Passage, bool) {
	if c.in.Syntax == nil || len(place.Code) == 0 {
		return Passage{}, false
	}
	whole := Passage{Path: chunk.Path, Lines: c.newLines(ctx), Whole: true, First: place.Start, Last: place.End}
	sameLine := func(line, shown string) bool { return strings.Trim(line, "\r\ufeff") == strings.Trim(shown, "\ufeff") }
	if place.Start > 0 && place.End <= len(whole.Lines) &&
		slices.EqualFunc(whole.Lines[place.Start-1:place.End], place.Code, sameLine) {
		return whole, true
	}
	lines, first := place.Hunk()
	return Passage{Path: chunk.Path, Lines: lines, First: first, Last: first + len(place.Code) - 1}, true
}

// newLines returns the whole file after the change, or nil. A patch has all of a file that it adds.
func (f *fileReview) newLines(ctx context.Context) (lines []string) {
	if f.in.Source != nil {
		if content, err := f.in.Source.ReadFile(ctx, f.file.Path); err == nil {
			return strings.Split(string(content), "\n")
		}
	}
	if f.file.Status == models.StatusAdded {
		for l := range models.Lines(f.selected.Hunks) {
			lines = append(lines, l.Text)
		}
	}
	return lines
}
