package patch

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/go-diff/diff"

	"sotto/models"
)

var (
	binaryLine = regexp.MustCompile(`^Binary (?:files (.+ and .+) differ|file (.+) has changed)\s*$`)
	onlyInLine = regexp.MustCompile(`^Only in (.+?): (.+)$`)
	// spacedStamp finds a date or revision whose tab a terminal turned into spaces.
	spacedStamp = regexp.MustCompile(` +(\d{4}-\d\d-\d\d \d\d:\d\d.*|\w{3} \w{3} [ \d]\d \d\d:\d\d.*|\((revision \d+|working copy|nonexistent)\))$`)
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
		return errorAt(e.line, "the names in this header are cut off or damaged; %s", remake)
	}
	s.trees.name(e, before.name, after.name)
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
		stamped.Status = models.Deleted
	}
	if e.Status == models.Modified && fitsStatus(stamped) {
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
	before.name, after.name, oldTime, newTime, err = diff.NewFileDiffReader(s.lend(stamped)).ReadFileHeaders()
	if err != nil { // go-diff knows only GNU's stamps
		before.name, after.name, oldTime, newTime, err = diff.NewFileDiffReader(s.lend(bare)).ReadFileHeaders()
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
	e := &entry{line: s.number, File: models.File{Path: m[2], Status: models.Modified, Binary: true}}
	if m[1] != "" {
		oldName, newName, _ := splitNames(m[1], " and ")
		s.trees.name(e, oldName, newName)
	}
	s.advance()
	return s.add(e)
}

// readIndex reads the heading of svn, which is the whole entry for a file that
// is binary or empty.
func (s *scanner) readIndex() error {
	e := &entry{line: s.number}
	e.Path, e.Status = strings.TrimSpace(strings.TrimPrefix(s.text(), "Index: ")), models.Modified
	for _, status := range []models.Status{models.Added, models.Deleted} {
		if path, ok := strings.CutSuffix(e.Path, " ("+string(status)+")"); ok {
			e.Path, e.Status = path, status
		}
	}
	s.advance()
	s.advance()
	e.Binary = s.startsWith("Cannot display: ")
	if e.Binary || e.Status != models.Modified || s.startsWith("Index: ") {
		return s.add(e)
	}
	s.awaited = e.line
	if s.lastEntry(e.Path) != nil { // svn repeats the heading above a file's properties
		s.awaited = 0
	}
	return nil
}

// readOnlyIn lists a file that diff -r names without showing its content.
func (s *scanner) readOnlyIn(text string) {
	m := onlyInLine.FindStringSubmatch(text)
	e := &entry{line: s.number}
	e.Path = strings.TrimSuffix(unquote(m[1]), "/") + "/" + unquote(m[2])
	c := s.commits[len(s.commits)-1]
	c.entries = append(c.entries, e)
	s.trees.lone = append(s.trees.lone, e)
	s.trees.owners = append(s.trees.owners, c)
}

// trees finds the two top folders that a plain diff compares. Entries with a
// name on both sides show them, and those with one name wait until the end.
type trees struct {
	oldRoot, newRoot string
	known            bool
	lone             []*entry  // entries with one name; those from "Only in" have no status yet
	owners           []*commit // commits that hold an "Only in"
}

// name gives an entry its path and status.
func (t *trees) name(e *entry, oldName, newName string) {
	e.Status = statusOf(oldName == devNull, newName == devNull)
	switch e.Status {
	case models.Added:
		e.Path, t.lone = newName, append(t.lone, e)
	case models.Deleted:
		e.Path, t.lone = oldName, append(t.lone, e)
	default:
		e.Path = pathOf(oldName, newName)
		if !t.known && strings.HasSuffix(oldName, e.Path) && strings.HasSuffix(newName, e.Path) {
			t.oldRoot, t.newRoot, t.known = strings.TrimSuffix(oldName, e.Path), strings.TrimSuffix(newName, e.Path), true
		}
	}
}

// resolve takes the top folder off each entry that has only one name.
func (t *trees) resolve() error {
	if !t.known {
		t.oldRoot, t.newRoot = "a/", "b/"
	}
	for _, e := range t.lone {
		inOld, inNew := strings.HasPrefix(e.Path, t.oldRoot), strings.HasPrefix(e.Path, t.newRoot)
		if e.Status == "" && t.known && t.oldRoot != t.newRoot {
			if !inOld && !inNew {
				return errorAt(e.line, "%s is in neither of the compared folders; use `diff -ruN`", excerpt(e.Path))
			}
			e.Status = statusOf(inNew && (!inOld || len(t.newRoot) > len(t.oldRoot)), true)
		}
		root := t.newRoot
		if e.Status == models.Deleted {
			root = t.oldRoot
		}
		if path := strings.TrimPrefix(e.Path, root); path != "" {
			e.Path = path
		}
	}
	return t.dropProse()
}

// dropProse deals with "Only in" lines that could not be placed. Beside git's
// entries they are somebody's words, as git never writes them.
func (t *trees) dropProse() error {
	unplaced := func(e *entry) bool { return e.Status == "" }
	for _, c := range slices.Compact(t.owners) {
		i := slices.IndexFunc(c.entries, unplaced)
		if i >= 0 && !slices.ContainsFunc(c.entries, func(e *entry) bool { return e.oldID != "" }) {
			return errorAt(c.entries[i].line, "diff names %s but does not show it; use `diff -ruN`", excerpt(c.entries[i].Path))
		}
		c.entries = slices.DeleteFunc(c.entries, unplaced)
	}
	return nil
}
