package patch

import (
	"regexp"
	"strings"

	"sotto/models"
)

const (
	gitHeader     = "diff --git "
	submoduleMode = "160000"

	// The names of the empty blob, in SHA-1 and SHA-256 repositories.
	emptySHA1   = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
	emptySHA256 = "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"
)

var (
	modeLine      = regexp.MustCompile(`^(old|new|new file|deleted file) mode ([0-7]{6})$`)
	indexLine     = regexp.MustCompile(`^index ([0-9a-f]{4,})\.\.([0-9a-f]{4,})(?: ([0-7]{6}))?$`)
	moveLine      = regexp.MustCompile(`^(rename|copy) (from|to) (.+)$`)
	scoreLine     = regexp.MustCompile(`^(dis)?similarity index \d+%$`)
	binaryBlock   = regexp.MustCompile(`^(literal|delta) \d+\s*$`)
	submoduleLine = regexp.MustCompile(
		`^Submodule (.+) (?:([0-9a-f]{4,})\.{2,3}([0-9a-f]{4,})(?: \([a-z ]+\))?:?|contains \w+ content)\s*$`,
	)
)

// A gitEntry is an entry whose header is being read.
type gitEntry struct {
	entry
	scored bool // it has a similarity line, so more must follow
	edited bool // that line says that the content changed
}

func (s *scanner) readGitEntry() error {
	e := &gitEntry{entry: entry{line: s.number, File: models.File{Status: models.StatusModified}}}
	// The second line never ends in a name, so spaces there were added to every line.
	var padding string
	if strings.HasSuffix(s.next().text(), " ") {
		padding = " "
	}
	names := strings.TrimRight(strings.TrimPrefix(s.text(), gitHeader), padding)
	s.advance()
	for e.readField(strings.TrimRight(s.text(), padding)) {
		s.advance()
	}
	if e.Status != models.StatusRenamed && e.Status != models.StatusCopied {
		_, _, e.Path = splitNames(names, " ")
	}
	if err := s.readGitBody(e); err != nil {
		return err
	}
	return s.add(&e.entry)
}

// readField takes in a line of the header, and reports whether it was one.
func (e *gitEntry) readField(text string) bool {
	if m := indexLine.FindStringSubmatch(text); m != nil {
		e.oldID, e.newID = m[1], m[2]
		if m[3] != "" {
			e.OldMode, e.NewMode = m[3], m[3]
		}
	} else if m := modeLine.FindStringSubmatch(text); m != nil {
		e.setMode(m[1], m[2])
	} else if m := moveLine.FindStringSubmatch(text); m != nil {
		e.setMove(m[1], m[2], unquote(m[3]))
	} else if scoreLine.MatchString(text) {
		e.scored, e.edited = true, text != "similarity index 100%"
	} else {
		return false
	}
	return true
}

func (e *gitEntry) setMode(which, mode string) {
	switch which {
	case "old":
		e.OldMode = mode
	case "new":
		e.NewMode = mode
	case "new file":
		e.Status, e.NewMode = models.StatusAdded, mode
	default:
		e.Status, e.OldMode = models.StatusDeleted, mode
	}
}

func (e *gitEntry) setMove(verb, side, path string) {
	e.Status = models.StatusRenamed
	if verb == "copy" {
		e.Status = models.StatusCopied
	}
	if side == "from" {
		e.OldPath = path
	} else {
		e.Path = path
	}
}

func (s *scanner) readGitBody(e *gitEntry) error {
	moved := e.Status == models.StatusRenamed || e.Status == models.StatusCopied
	if moved != (e.OldPath != "") || e.Path == "" {
		return errorAt(e.line, "the names in this header are cut off or damaged; %s", remakeAdvice)
	}
	switch text := strings.TrimRight(s.text(), " "); {
	case atLabels(&s.cursor):
		if e.Status == models.StatusModified {
			e.Status = statusOf(isNull(text), isNull(s.next().text()))
		}
		s.advance()
		s.advance()
		return s.readHunks(&e.entry)
	case binaryLine.MatchString(text):
		e.Binary = true
		s.advance()
	case text == "GIT binary patch":
		e.Binary = true
		s.advance()
		// The data comes twice: to apply the change, and to undo it.
		forward := s.skipBinaryBlock()
		reverse := s.skipBinaryBlock()
		if !forward || !reverse && s.done {
			return errorAt(e.line, "the patch is cut off in the binary data of %s; %s", quotePath(e.Path), remakeAdvice)
		}
	case startsField(text), !e.wholeWithoutHunks(s.readerFor(s.pastBlanks()) != nil):
		return s.incomplete(&e.entry)
	}
	return nil
}

// startsField reports whether text is the cut-off start of a line of a header.
func startsField(text string) bool {
	return text != "" && text != "--" &&
		couldStartWith(text, "index ", "--- ", "similarity ", "rename ", "copy ", "Binary files ", "GIT binary ")
}

// wholeWithoutHunks reports whether the header alone is a whole entry. If more
// of the patch follows, git may have left out an edit itself, as it does with -w.
func (e *gitEntry) wholeWithoutHunks(followed bool) bool {
	unedited := followed || !e.edited && e.oldID == e.newID
	switch e.Status {
	case models.StatusAdded:
		return e.newID == "" && followed || isEmptyBlob(e.newID)
	case models.StatusDeleted: // git diff -D leaves out the lines
		return e.oldID != "" || followed
	case models.StatusRenamed, models.StatusCopied:
		return unedited
	default:
		return unedited && !e.scored && e.OldMode != "" && e.NewMode != "" && e.OldMode != e.NewMode
	}
}

// hidesRemovals reports whether e deletes a file without showing its lines.
func (e *entry) hidesRemovals() bool {
	return e.Status == models.StatusDeleted && len(e.Hunks) == 0 && !isEmptyBlob(e.oldID)
}

func isEmptyBlob(id string) bool { return sameID(id, emptySHA1) || sameID(id, emptySHA256) }

// sameID reports whether two abbreviations can name the same object.
func sameID(a, b string) bool {
	return a != "" && b != "" && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

func (s *scanner) skipBinaryBlock() bool {
	if !binaryBlock.MatchString(s.text()) {
		return false
	}
	s.advance()
	for !s.blank() && s.readerFor(s.cursor) == nil {
		s.advance()
	}
	s.cursor = s.pastBlanks()
	return true
}

// readSubmodule reads the line that diff.submodule=log or diff writes, and
// makes the entry that git writes by default.
func (s *scanner) readSubmodule() error {
	m := submoduleLine.FindStringSubmatch(s.text())
	e := &entry{line: s.number, oldID: m[2], newID: m[3]}
	e.File = models.File{Path: m[1], Status: models.StatusModified, OldMode: submoduleMode, NewMode: submoduleMode}
	var lines []models.Line
	if strings.Trim(e.oldID, "0") != "" {
		lines = append(lines, models.Line{Kind: models.LineRemoved, Number: 1, Text: "Subproject commit " + e.oldID})
	} else if e.oldID != "" {
		e.Status, e.OldMode = models.StatusAdded, ""
	}
	if strings.Trim(e.newID, "0") != "" {
		lines = append(lines, models.Line{Kind: models.LineAdded, Number: 1, Text: "Subproject commit " + e.newID})
	} else if e.newID != "" {
		e.Status, e.NewMode = models.StatusDeleted, ""
	}
	e.Hunks = groupHunks(lines)
	s.advance()
	for s.startsWith("  > ") || s.startsWith("  < ") {
		s.advance()
	}
	// An earlier line may have said that the submodule has uncommitted work.
	if last := s.lastEntry(e.Path); last != nil && last.NewMode == submoduleMode && last.newID == "" {
		*last = *e
		s.diffstat.added += len(e.Added())
		return nil
	}
	return s.add(e)
}
