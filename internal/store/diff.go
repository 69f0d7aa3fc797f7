package store

import (
	"fmt"
	"slices"

	"sotto/models"
)

// The limits of a stored diff.
const (
	maxDiffFiles = 300
	maxDiffLines = 5000
	maxDiffBytes = 512 << 10
	// maxLineLength is in characters.
	maxLineLength = 500
	// nearby is how many lines on each side of a finding's last line are kept before any others.
	nearby = 12
)

// A Diff is as much of a reviewed change as is kept beside its report.
type Diff struct {
	Files []DiffFile `json:"files"`
	// OmittedFiles counts the files with changed lines of which nothing was kept.
	OmittedFiles int `json:"omitted_files"`
}

// A DiffFile is a file of a Diff. Added and Removed count over all of its change.
type DiffFile struct {
	Path         string     `json:"path"`
	OldPath      string     `json:"old_path"`
	Added        int        `json:"added"`
	Removed      int        `json:"removed"`
	Hunks        []DiffHunk `json:"hunks"`
	OmittedLines int        `json:"omitted_lines"`
}

// A DiffHunk is an unbroken run of lines, each with its sign.
type DiffHunk struct {
	// Start is the new-side number of the first line that is not a removed one.
	Start   int      `json:"start"`
	Section string   `json:"section"`
	Lines   []string `json:"lines"`
}

// NewDiff keeps what fits of a change: first the lines around findings and notes,
// then the files that were to be read, then those that were skipped.
func NewDiff(files []models.File, report models.Report) Diff {
	ends, skipped := map[string][]int{}, map[string]bool{}
	for _, f := range slices.Concat(report.Findings, report.Notes) {
		ends[f.Path] = append(ends[f.Path], max(f.StartLine, f.EndLine))
	}
	for _, f := range report.Files {
		skipped[f.Path] = f.Coverage == models.CoverageSkipped
	}
	s := selection{kept: map[string]map[*models.Line]string{}}
	s.add(files, func(path string, number int) bool {
		return slices.ContainsFunc(ends[path], func(end int) bool { return max(end-number, number-end) <= nearby })
	})
	s.add(files, func(path string, _ int) bool { return !skipped[path] })
	s.add(files, func(string, int) bool { return true })

	var d Diff
	for _, f := range files {
		if kept := s.kept[f.Path]; kept != nil {
			d.Files = append(d.Files, newDiffFile(f, kept))
		} else if len(f.Hunks) > 0 {
			d.OmittedFiles++
		}
	}
	return d
}

// A selection holds the text of the lines to keep, by path.
type selection struct {
	kept         map[string]map[*models.Line]string
	lines, bytes int
}

func (s *selection) add(files []models.File, wanted func(path string, number int) bool) {
	for _, f := range files {
		for _, h := range f.Hunks {
			for i := range h.Lines {
				if s.lines >= maxDiffLines || s.bytes >= maxDiffBytes {
					return
				} else if wanted(f.Path, h.Lines[i].Number) {
					s.keep(f.Path, &h.Lines[i])
				}
			}
		}
	}
}

func (s *selection) keep(path string, l *models.Line) {
	if s.kept[path] == nil && len(s.kept) < maxDiffFiles {
		s.kept[path] = map[*models.Line]string{}
	}
	if kept := s.kept[path]; kept != nil && kept[l] == "" {
		kept[l] = string(l.Kind) + cutLine(l.Text)
		s.lines++
		s.bytes += len(kept[l])
	}
}

func cutLine(text string) string {
	if cut := fmt.Sprintf("%.*s", maxLineLength, text); len(cut) < len(text) {
		return fmt.Sprintf("%s… [%d more bytes]", cut, len(text)-len(cut))
	}
	return text
}

func newDiffFile(f models.File, kept map[*models.Line]string) DiffFile {
	d := DiffFile{Path: f.Path, OldPath: f.OldPath, Added: len(f.Added())}
	d.Removed = f.ChangedLines() - d.Added
	for _, h := range f.Hunks {
		afterGap := true
		for i := range h.Lines {
			text, ok := kept[&h.Lines[i]]
			if !ok {
				d.OmittedLines++
				afterGap = true
				continue
			}
			if afterGap {
				d.Hunks = append(d.Hunks, DiffHunk{Start: h.Lines[i].Number, Section: cutLine(h.Section)})
				afterGap = false
			}
			last := &d.Hunks[len(d.Hunks)-1]
			last.Lines = append(last.Lines, text)
		}
	}
	return d
}
