package patch

import (
	"bufio"
	"fmt"
	"strings"

	"sotto/models"
)

// A scanner collects the commits and entries of a patch.
type scanner struct {
	cursor
	commits  []*commit
	cover    commit // the cover letter of a series
	folders  topFolders
	diffstat diffstatCheck
	entries  int // in all of the commits

	lines  []models.Line // spare room for the lines of hunks
	buffer *bufio.Reader // for go-diff, which would otherwise allocate one for each header

	nearHunk  bool   // only lines that a hunk could hold have come since the last hunk
	prose     cursor // the first line that is no part of a patch
	announced int    // the number of a line that announced an entry which has not come yet
	unknown   unknownLines
}

func newScanner(text string) *scanner {
	s := &scanner{
		cursor:   cursor{rest: text},
		commits:  []*commit{{}},
		buffer:   bufio.NewReader(nil),
		nearHunk: true, // the start of the patch may be missing
	}
	s.advance()
	return s
}

func (s *scanner) scan() error {
	for !s.done {
		read := s.readOther
		if reader := s.readerFor(s.cursor); reader != nil {
			s.margin, _ = s.split()
			s.nearHunk = false
			read = reader
		}
		if err := read(); err != nil {
			return err
		}
		if s.entries > maxEntries {
			return fmt.Errorf("it changes more files than the limit of %d; %s", maxEntries, SplitAdvice)
		}
	}
	if err := s.folders.resolve(); err != nil {
		return err
	}
	if err := s.unknown.refuseNotices(s.folders); err != nil {
		return err
	}
	if err := dropUnresolved(s.commits); err != nil {
		return err
	}
	return s.checkEnd()
}

// readerFor returns the method that reads what begins at c, behind any margin, or
// nil if nothing does. Each such method moves on by at least one line.
func (s *scanner) readerFor(c cursor) func() error {
	var text string
	c.margin, text = c.split()
	switch {
	case strings.HasPrefix(text, gitHeader):
		return s.readGitEntry
	case atLabels(&c):
		return s.readPlainEntry
	case strings.HasPrefix(text, "Index: ") && c.next().startsWith("====="):
		return s.readIndex
	case submoduleLine.MatchString(text):
		return s.readSubmodule
	case binaryLine.MatchString(text):
		return s.readBinaryNotice
	case commitLine.MatchString(text):
		return s.readLogMessage
	case mboxLine.MatchString(text), strings.HasPrefix(text, "Subject: "):
		return s.readMail
	}
	return nil
}

// readOther passes over a line outside any entry or message, unless that would
// lose a part of the change.
func (s *scanner) readOther() error {
	if err := s.refuse(); err != nil {
		return err
	}
	text := s.text()
	_, bare := s.split()
	isFence := strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~")
	switch {
	case strings.TrimSpace(bare) == "":
		s.unknown.endParagraph()
		s.advance()
		return nil
	case isSignature(text):
		s.diffstat = diffstatCheck{}
	case statSummary.MatchString(text):
		s.diffstat.expect(text, s.number)
	case onelineCommit.MatchString(text):
		_, subject, _ := strings.Cut(text, " ")
		s.begin(&commit{subject: subject, logged: true})
	case strings.HasPrefix(bare, "diff -"):
		s.announced = s.number
		s.unknown.command = bare
	case onlyInLine.MatchString(bare):
		s.readOnlyIn(bare)
	case isFence:
		s.unknown.endParagraph()
	case len(s.unknown.lines) < maxUnknownLines:
		s.unknown.lines = append(s.unknown.lines, s.cursor)
	}
	s.nearHunk = s.nearHunk && (text[0] == ' ' || text[0] == '\\')
	if s.prose.number == 0 && !isFence {
		s.prose = s.cursor
	}
	s.advance()
	return nil
}

func (s *scanner) begin(c *commit) {
	s.commits = append(s.commits, c)
	s.diffstat = diffstatCheck{}
}

// add puts an entry in the current commit. Git writes a change of type, as
// from file to symlink, as a deletion and an addition, which become one entry.
func (s *scanner) add(e *entry) error {
	if e.Path == "" {
		return errorAt(e.line, "the header names no file; %s", remakeAdvice)
	}
	if !fitsStatus(e.File) {
		return errorAt(e.line, "%s is %s, but its hunks say otherwise; %s", quotePath(e.Path), e.Status, remakeAdvice)
	}
	s.announced = 0
	s.diffstat.count(e)
	if last := s.lastEntry(e.Path); last != nil && changesType(last.File, e.File) {
		last.File, last.newID = replaced(last.File, e.File), e.newID
		return nil
	}
	s.list(e)
	return nil
}

func (s *scanner) list(e *entry) {
	c := s.commits[len(s.commits)-1]
	c.entries = append(c.entries, e)
	s.entries++
	s.unknown.besideEntry = true
}

// lastEntry returns the current commit's latest entry, if it is for path.
func (s *scanner) lastEntry(path string) *entry {
	entries := s.commits[len(s.commits)-1].entries
	if n := len(entries); n > 0 && entries[n-1].Path == path {
		return entries[n-1]
	}
	return nil
}

func changesType(before, after models.File) bool {
	const typeDigits = 2
	return before.Status == models.StatusDeleted && after.Status == models.StatusAdded &&
		before.OldMode != "" && after.NewMode != "" && before.OldMode[:typeDigits] != after.NewMode[:typeDigits]
}

// fitsStatus reports whether an added file has only added lines, and a deleted
// one only removed lines.
func fitsStatus(f models.File) bool {
	for l := range models.Lines(f.Hunks) {
		if f.Status == models.StatusAdded && l.Kind != models.LineAdded ||
			f.Status == models.StatusDeleted && l.Kind != models.LineRemoved {
			return false
		}
	}
	return true
}
