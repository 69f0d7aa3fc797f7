package patch

import (
	"regexp"
	"strings"
	"time"

	"github.com/sourcegraph/go-diff/diff"

	"sotto/models"
)

var (
	binaryLine = regexp.MustCompile(`^Binary (?:files (.+ and .+) differ|file (.+) has changed)\s*$`)
	// spacedStamp finds a date or revision whose tab a terminal turned into spaces.
	spacedStamp = regexp.MustCompile(
		` +(\d{4}-\d\d-\d\d \d\d:\d\d.*|\w{3} \w{3} [ \d]\d \d\d:\d\d.*|\((revision \d+|working copy|nonexistent)\))$`,
	)
	absentStamp = regexp.MustCompile(`\t\((nonexistent|revision 0)\)$`)
)

// atLabels reports whether c is at a pair of --- and +++ lines.
func atLabels(c *cursor) bool {
	return c.startsWith("--- ") && c.next().startsWith("+++ ")
}

// A label is what a --- or +++ line says.
type label struct {
	name   string
	absent bool // its stamp is one that stands for a missing file
}

// readPlainEntry reads an entry of diff -u, svn or hg.
func (s *scanner) readPlainEntry() error {
	e := &entry{line: s.number}
	before, after, err := s.readLabels()
	if err != nil {
		return errorAt(e.line, "the names in this header are cut off or damaged; %s", remakeAdvice)
	}
	s.folders.name(e, before.name, after.name)
	if c := s.pastBlanks(); c.startsWith("Property changes on: ") {
		if s.lastEntry(e.Path) != nil {
			return nil
		}
	} else if err := s.readHunks(e); err != nil {
		return err
	}
	// A real file can be dated 1970 too, so the hunks must agree with the stamp.
	stamped := models.File{Status: statusOf(before.absent, false), Hunks: e.Hunks}
	if after.absent && (!before.absent || !fitsStatus(stamped)) {
		stamped.Status = models.StatusDeleted
	}
	if e.Status == models.StatusModified && fitsStatus(stamped) {
		e.Status = stamped.Status
	}
	return s.add(e)
}

func (s *scanner) readLabels() (before, after label, err error) {
	var stamped, bare string
	for _, l := range []*label{&before, &after} {
		text := strings.TrimRight(s.text(), " ")
		if !strings.Contains(text, "\t") {
			text = spacedStamp.ReplaceAllString(text, "\t$1")
		}
		name, _, _ := strings.Cut(text, "\t")
		stamped, bare = stamped+text+"\n", bare+name+"\n"
		l.absent = absentStamp.MatchString(text)
		s.advance()
	}
	var oldTime, newTime *time.Time
	before.name, after.name, oldTime, newTime, err = diff.NewFileDiffReader(s.headerReader(stamped)).ReadFileHeaders()
	if err != nil { // go-diff knows only GNU's stamps
		before.name, after.name, oldTime, newTime, err = diff.NewFileDiffReader(s.headerReader(bare)).ReadFileHeaders()
	}
	before.absent = before.absent || isEpoch(oldTime)
	after.absent = after.absent || isEpoch(newTime)
	return before, after, err
}

// isEpoch reports whether t is the date that diff -N gives a missing file, in
// whichever time zone.
func isEpoch(t *time.Time) bool {
	return t != nil && t.Sub(time.Unix(0, 0)).Abs() <= 14*time.Hour
}

func (s *scanner) readBinaryNotice() error {
	m := binaryLine.FindStringSubmatch(s.text())
	e := &entry{line: s.number, File: models.File{Path: m[2], Status: models.StatusModified, Binary: true}}
	if m[1] != "" {
		oldName, newName, _ := splitNames(m[1], " and ")
		s.folders.name(e, oldName, newName)
	}
	s.advance()
	return s.add(e)
}

// readIndex reads the heading of svn, which is the whole entry for a file that
// is binary or empty.
func (s *scanner) readIndex() error {
	e := &entry{line: s.number}
	e.Path, e.Status = strings.TrimSpace(strings.TrimPrefix(s.text(), "Index: ")), models.StatusModified
	for _, status := range []models.Status{models.StatusAdded, models.StatusDeleted} {
		if path, ok := strings.CutSuffix(e.Path, " ("+string(status)+")"); ok {
			e.Path, e.Status = path, status
		}
	}
	s.advance()
	s.advance()
	e.Binary = s.startsWith("Cannot display: ")
	if e.Binary || e.Status != models.StatusModified || s.startsWith("Index: ") {
		return s.add(e)
	}
	s.announced = e.line
	if s.lastEntry(e.Path) != nil { // svn repeats the heading above a file's properties
		s.announced = 0
	}
	return nil
}
