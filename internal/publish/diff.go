package publish

import (
	"strings"

	"sotto/models"
)

// A diff holds a pull request's files by the hashes of their paths, which is
// how markers name them.
type diff map[string][]models.File

func newDiff(files []models.File) diff {
	d := diff{}
	for _, f := range files {
		d[hash(f.Path)] = append(d[hash(f.Path)], f)
	}
	return d
}

// mayHaveMoved reports whether the file once at from may be the one now at to.
// A diff from the base shows only the first name of a file, and none for a file
// that the pull request added. So it is enough that to is a new name and that
// from has gone.
func (d diff) mayHaveMoved(from, to string) bool {
	gone := true
	for _, f := range d[from] {
		gone = gone && f.Status == models.StatusDeleted
	}
	for _, f := range d[to] {
		if f.Status == models.StatusRenamed && hash(f.OldPath) == from || gone && f.Status != models.StatusModified {
			return true
		}
	}
	return false
}

// shown returns, hunk by hunk, the new file's lines from start to end that the
// diff shows. Only those can take a comment.
func (d diff) shown(path string, start, end int) [][]models.Line {
	var runs [][]models.Line
	for _, f := range d[hash(path)] {
		if f.Path != path || f.DiffedAsText { // A forge shows no lines of a file that git calls binary.
			continue
		}
		for _, h := range f.Hunks {
			var run []models.Line
			for _, l := range h.Lines {
				if l.Kind != models.LineRemoved && start <= l.Number && l.Number <= end {
					run = append(run, l)
				}
			}
			if run != nil {
				runs = append(runs, run)
			}
		}
	}
	return runs
}

// code returns as much of the source from start to end as the diff shows.
func (d diff) code(path string, start, end int) string {
	var lines []string
	for _, run := range d.shown(path, start, end) {
		for _, l := range run {
			lines = append(lines, l.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// An anchor is where a comment goes. Its start is 0 for a single line.
type anchor struct {
	start, line int
	// exact is true if it covers the finding's lines and no others, and the diff
	// has the finding's code there, so that a suggestion replaces what it should.
	exact bool
}

// anchor places a finding: on its whole range if that lies in one hunk and the
// forge takes ranges, else on one line of it. It reports false if the diff shows
// none of the lines.
func (d diff) anchor(f models.Finding, ranges bool) (anchor, bool) {
	runs := d.shown(f.Path, f.StartLine, f.EndLine)
	if len(runs) == 0 {
		return anchor{}, false
	}
	length := f.EndLine - f.StartLine + 1
	if len(runs[0]) < length || length > 1 && !ranges {
		return anchor{line: bestLine(runs)}, true
	}
	a := anchor{line: f.EndLine, exact: withoutCR(d.code(f.Path, f.StartLine, f.EndLine)) == withoutCR(f.Code)}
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
