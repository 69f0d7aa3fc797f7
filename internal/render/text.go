package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"sotto/models"
)

const (
	// skippedShown and missedShown are how many paths stand for a group of
	// files that policy skipped, and for one that went unread.
	skippedShown = 5
	missedShown  = 50
	// maxCodeLine is the most characters shown of one line of a finding's code.
	maxCodeLine = 500
)

// Text writes a report for a terminal.
func Text(w io.Writer, r models.Report, opts Options) error {
	s := &screen{opts: opts}
	for _, f := range r.Findings {
		s.finding(f)
	}
	s.brief("Still open from earlier reviews", r.Earlier)
	s.brief("Notes", r.Notes)
	s.brief("Less certain, and not counted", nearMisses(r))
	missed, screened, skipped := unreadFiles(r.Files)
	s.files(boldYellow, "Not read in full", missed, missedShown)
	s.files(bold, "Only screened", screened, missedShown)
	s.files(bold, "Skipped", skipped, skippedShown)

	s.gap()
	s.warnings(r.Warnings)
	emphasis := map[models.Verdict]style{models.VerdictFail: boldRed, models.VerdictIncomplete: boldYellow}[r.Verdict]
	s.prose("", cmp.Or(emphasis, bold), verdictLabel(r)+" "+r.Summary)
	s.prose("", faint, droppedLine(r))
	s.prose("", faint, usageLine(r))
	return write(w, s.text.String())
}

func severityStyle(s models.Severity) style {
	switch {
	case s.AtLeast(models.SeverityCritical):
		return boldRed
	case s.AtLeast(models.SeverityMajor):
		return boldYellow
	default:
		return boldBlue
	}
}

// heading puts the place first, where editors and terminals look for one.
func (s *screen) heading(f models.Finding) string {
	return s.paint(cyan, location(f.Path, f.StartLine, f.EndLine)) + "  " +
		s.paint(severityStyle(f.Severity), Plain(string(f.Severity)))
}

func (s *screen) finding(f models.Finding) {
	s.gap()
	s.line(s.heading(f) + "  " + s.paint(faint, Plain(facts(f))))
	s.prose("  ", bold, f.Title)
	s.gap()
	for _, line := range numbered(f, tabSpaces) {
		s.line("    " + line)
	}
	s.gap()
	s.prose("  Evidence: ", normal, f.Evidence)
	s.prose("  Fix:      ", normal, f.Fix)
	s.prose("  Also at:  ", normal, some(otherPlaces(f), missedShown, visible))
	if f.Suggestion == "" {
		return
	}
	s.gap()
	s.line("  Suggested change:")
	for _, line := range codeLines(f.Code, tabSpaces) {
		s.line("    " + s.paint(red, "- "+shorten(line, maxCodeLine)))
	}
	for _, line := range codeLines(f.Suggestion, tabSpaces) {
		s.line("    " + s.paint(green, "+ "+line))
	}
}

// facts returns a finding's category and score.
func facts(f models.Finding) string {
	score := fmt.Sprintf("confidence %d", f.Confidence)
	if f.Category == "" {
		return score
	}
	return f.Category + ", " + score
}

// numbered returns a finding's code with a number in front of each line.
func numbered(f models.Finding, tab string) []string {
	lines := codeLines(f.Code, tab)
	digits := len(strconv.Itoa(f.StartLine + len(lines) - 1))
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%*d | %s", digits, f.StartLine+i, shorten(line, maxCodeLine))
	}
	return lines
}

// brief lists findings by their places and titles alone.
func (s *screen) brief(title string, findings []models.Finding) {
	if len(findings) == 0 {
		return
	}
	s.gap()
	s.line(s.paint(bold, title))
	for _, f := range findings {
		s.line("  " + s.heading(f))
		s.prose("    ", normal, f.Title)
		s.prose("    Also at: ", normal, some(otherPlaces(f), skippedShown, visible))
	}
}

func (s *screen) files(st style, title string, groups []fileGroup, shown int) {
	if len(groups) == 0 {
		return
	}
	s.gap()
	s.line(s.paint(st, title))
	for _, g := range groups {
		s.prose("  ", normal, g.why+":")
		listed := min(len(g.paths), shown)
		for _, path := range g.paths[:listed] {
			s.line("    " + visible(path))
		}
		if rest := len(g.paths) - listed; rest > 0 {
			s.line("    " + s.paint(faint, fmt.Sprintf("and %d more", rest)))
		}
	}
}
