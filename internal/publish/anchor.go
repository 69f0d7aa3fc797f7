package publish

import (
	"slices"
	"strings"

	"sotto/models"
)

// shown returns, hunk by hunk, those of a finding's lines that the diff shows. Only they can take a comment.
func shown(f models.Finding, change models.Change) (runs [][]models.Line) {
	for _, file := range change.Files {
		if file.Path != f.Path || file.DiffedAsText { // A forge shows no lines of a file that git calls binary.
			continue
		}
		for _, h := range file.Hunks {
			run := slices.DeleteFunc(slices.Clone(h.Lines), func(l models.Line) bool {
				return l.Kind == models.LineRemoved || l.Number < f.StartLine || l.Number > f.EndLine
			})
			if len(run) > 0 {
				runs = append(runs, run)
			}
		}
	}
	return runs
}

// An anchor is where a comment goes. Its start is 0 for a single line.
type anchor struct {
	start, line int
	// exact is true if it covers the finding's lines and no others, and the diff
	// has the finding's code there, so that a suggestion replaces what it should.
	exact bool
}

// anchorOf places a finding: on its whole range if that lies in one hunk and the
// forge takes ranges, else on one line of it. It reports false if the diff shows
// none of the lines.
func anchorOf(f models.Finding, change models.Change, ranges bool) (anchor, bool) {
	runs := shown(f, change)
	if len(runs) == 0 {
		return anchor{}, false
	}
	length := f.EndLine - f.StartLine + 1
	if len(runs[0]) < length || length > 1 && !ranges {
		return anchor{line: bestLine(runs)}, true
	}
	a := anchor{line: f.EndLine, exact: withoutCR(change.Code(f.Place())) == withoutCR(f.Code)}
	if length > 1 {
		a.start = f.StartLine
	}
	return a, true
}

// bestLine picks the last added line, else the last of all: a comment appears
// below its line, with the lines above it for context.
func bestLine(runs [][]models.Line) int {
	var best models.Line
	for _, run := range runs {
		for _, l := range run {
			if l.Kind == models.LineAdded || best.Kind != models.LineAdded {
				best = l
			}
		}
	}
	return best.Number
}

func withoutCR(text string) string { return strings.ReplaceAll(text, "\r", "") }
