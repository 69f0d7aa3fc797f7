package patch

import (
	"bufio"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"sotto/models"
)

// noNewline ends the text of a line that has no line feed in its file, until
// entries are composed. It keeps that line distinct from one that has.
const noNewline = "\n"

var wordChange = regexp.MustCompile(`\[-.*-\]|\{\+.*\+\}`)

// headerReader wraps a header in a reader for go-diff.
func (s *scanner) headerReader(header string) *bufio.Reader {
	s.buffer.Reset(strings.NewReader(header))
	return s.buffer
}

// readHunks reads the hunks below an entry's header. There must be one.
func (s *scanner) readHunks(e *entry) error {
	oldEnd, newEnd := 1, 1
	for c := s.pastBlanks(); c.startsWith("@@ "); c = s.pastBlanks() {
		s.cursor = c
		h, err := diff.NewHunksReader(s.headerReader(s.text())).ReadHunk()
		if err != nil || min(h.OrigStartLine, h.OrigLines, h.NewStartLine, h.NewLines) < 0 {
			return errorAt(s.number, "the hunk header %s is cut off or damaged; %s", excerpt(s.text()), remakeAdvice)
		}
		oldStart, newStart := firstLine(h.OrigStartLine, h.OrigLines), firstLine(h.NewStartLine, h.NewLines)
		if newStart < newEnd {
			return errorAt(
				s.number,
				"this hunk of %s is out of order or overlaps the one before; %s",
				quotePath(e.Path),
				remakeAdvice,
			)
		}
		e.gapped = e.gapped || oldStart-oldEnd != newStart-newEnd
		oldEnd, newEnd = oldStart+int(h.OrigLines), newStart+int(h.NewLines)
		lines, err := s.readLines(e.Path, newStart, int(h.OrigLines), int(h.NewLines))
		if err != nil {
			return err
		}
		e.Hunks = append(e.Hunks, models.Hunk{Section: h.Section, Lines: lines})
	}
	if len(e.Hunks) == 0 {
		return s.incomplete(e)
	}
	s.nearHunk = true
	return s.checkOverrun()
}

// firstLine returns where one side of a hunk begins. An empty side is numbered
// by the line before it.
func firstLine(start, count int32) int {
	if count == 0 {
		return int(start) + 1
	}
	return int(start)
}

// readLines reads as many lines as the hunk header at the cursor has counted.
func (s *scanner) readLines(path string, number, oldLeft, newLeft int) ([]models.Line, error) {
	header, decoration := s.cursor, s.decoration()
	if s.lines == nil {
		s.lines = make([]models.Line, 0, strings.Count(s.rest, "\n")+1)
	}
	lines := s.lines
	for s.advance(); oldLeft > 0 || newLeft > 0; s.advance() {
		text, ok := decoration.strip(s.raw)
		if text == "" || text == "\r" { // a blank line of context that has lost its space
			text = " " + text
		}
		l := models.Line{Kind: models.LineKind(text[0]), Number: number, Text: text[1:]}
		if l.Kind != models.LineAdded {
			oldLeft--
		}
		if l.Kind != models.LineRemoved {
			newLeft--
			number++
		}
		if s.done || !ok || oldLeft < 0 || newLeft < 0 || strings.IndexByte(" +-", text[0]) < 0 {
			return nil, s.brokenHunk(header, path)
		}
		if s.skipNoNewline() {
			l.Text += noNewline
		}
		lines = append(lines, l)
	}
	if !slices.ContainsFunc(lines, isChange) {
		return nil, errorAt(header.number,
			"this hunk of %s adds and removes no line; if it was made with --word-diff or --color-words, leave that out",
			quotePath(path))
	}
	s.lines = lines[len(lines):]
	return slices.Clip(lines), nil
}

func isChange(l models.Line) bool { return l.Kind != models.LineContext }

// skipNoNewline moves onto the next line if that is the note, in any language,
// that the current one has no line feed.
func (s *scanner) skipNoNewline() bool {
	if s.margin == "" && !strings.HasPrefix(s.rest, `\`) && !strings.HasPrefix(s.rest, escape) {
		return false
	}
	if !s.next().startsWith(`\`) {
		return false
	}
	s.advance()
	return true
}

// brokenHunk explains why the current line does not fit the hunk at header.
func (s *scanner) brokenHunk(header cursor, path string) error {
	for c := header.next(); c.number <= s.number; c.advance() {
		if text := c.text(); text == "~" || wordChange.MatchString(text) && !isChangedLine(text) {
			return errorAt(c.number, "this looks like a word diff; make the patch again without --word-diff")
		}
	}
	if strings.HasPrefix(s.text(), noBreakSpace) {
		return errorAt(s.number, "%s; %s", copiedFromPage, remakeAdvice)
	}
	if s.pastBlanks().done {
		return errorAt(header.number, "the patch is cut off in this hunk of %s, or has lost blank lines from its end; %s",
			quotePath(path), remakeAdvice)
	}
	return errorAt(s.number, "%s does not fit the hunk of %s at line %d: the hunk is cut off, wrapped, edited, or made "+
		"with --word-diff or --color-words; %s",
		excerpt(s.text()), quotePath(path), header.number, remakeAdvice)
}

// checkOverrun returns an error if context goes on after a hunk's counts are
// spent: some line above was then counted that should not have been.
func (s *scanner) checkOverrun() error {
	text, ok := cutMargin(s.clean(), s.margin)
	if !ok || !strings.HasPrefix(text, " ") || s.blank() || statLine.MatchString(text) || s.readerFor(s.cursor) != nil {
		return nil
	}
	return errorAt(
		s.number,
		"the hunk above is longer than its header says, so it was wrapped or edited; %s",
		remakeAdvice,
	)
}

// incomplete explains that the current line is not what an entry's header needs next.
func (s *scanner) incomplete(e *entry) error {
	if s.pastBlanks().done {
		return errorAt(e.line, "the patch is cut off in the header of %s; %s", quotePath(e.Path), remakeAdvice)
	}
	if strings.Contains(s.text(), noBreakSpace) {
		return errorAt(s.number, "%s; %s", copiedFromPage, remakeAdvice)
	}
	return errorAt(s.number, "the header of %s is cut off or damaged at %s; %s", quotePath(e.Path),
		excerpt(s.text()), remakeAdvice)
}
