package patch

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sotto/models"
)

var (
	onlyInLine = regexp.MustCompile(`^Only in (.+?): (.+)$`)
	nonWord    = regexp.MustCompile(`\W+`)
)

// readOnlyIn lists a file that diff -r names without showing its content.
func (s *scanner) readOnlyIn(text string) {
	m := onlyInLine.FindStringSubmatch(text)
	e := &entry{line: s.number}
	// Not every diff quotes these names, so a quote may be a part of one.
	e.Path = strings.TrimSuffix(cmp.Or(unquote(m[1]), m[1]), "/") + "/" + cmp.Or(unquote(m[2]), m[2])
	s.list(e)
	s.folders.oneSided = append(s.folders.oneSided, e)
}

// atOnlyIn reports whether c is at an "Only in" line with more of diff's output below it.
func atOnlyIn(c cursor) bool {
	_, text := c.split()
	if !onlyInLine.MatchString(text) {
		return false
	}
	c.advance()
	_, text = c.split()
	return strings.HasPrefix(text, "diff -") || onlyInLine.MatchString(text) || binaryLine.MatchString(text)
}

// maxUnknownLines bounds the memory that a text which is no patch can take.
const maxUnknownLines = 10_000

// unknownLines collects the lines that were not understood and that stand in the
// same paragraph as an entry. Prose that a blank line or a fence sets apart is left out.
type unknownLines struct {
	lines       []cursor
	kept        int    // how many of the lines are from earlier paragraphs
	besideEntry bool   // the current paragraph has an entry
	command     string // the last line such as "diff -ru old/x new/x"
}

func (u *unknownLines) endParagraph() {
	if u.besideEntry {
		u.kept = len(u.lines)
	}
	u.lines, u.besideEntry = u.lines[:u.kept], false
}

// refuseNotices returns an error if the output of diff -r has an unknown line that names a compared folder.
// That is how diff tells of a file that it does not show, so passing over the line could lose part of the change.
func (u *unknownLines) refuseNotices(t topFolders) error {
	if t.oldRoot == t.newRoot || !strings.Contains(u.command, t.oldRoot) || !strings.Contains(u.command, t.newRoot) {
		return nil
	}
	words := func(text string) string { return nonWord.ReplaceAllString(" "+text+" ", " ") }
	mentions := func(text, folder string) bool { return folder != "" && strings.Contains(words(text), words(folder)) }
	u.endParagraph()
	for _, line := range u.lines {
		text := line.clean()
		if !strings.Contains(text, "diff -") && (mentions(text, t.oldRoot) || mentions(text, t.newRoot)) {
			return errorAt(line.number, "%s names a compared folder, and is not understood; "+
				"remove the line if diff did not write it, or else use `LC_ALL=C diff -ruN`", excerpt(text))
		}
	}
	return nil
}

// topFolders finds the two top folders that a plain diff compares. Entries with a
// name on both sides show them, and those with one name wait until the end.
type topFolders struct {
	oldRoot, newRoot string
	known            bool
	oneSided         []*entry // entries with one name; those from "Only in" have no status yet
}

// name gives an entry its path and status.
func (t *topFolders) name(e *entry, oldName, newName string) {
	e.Status = statusOf(oldName == devNull, newName == devNull)
	switch e.Status {
	case models.StatusAdded:
		e.Path = newName
		t.oneSided = append(t.oneSided, e)
	case models.StatusDeleted:
		e.Path = oldName
		t.oneSided = append(t.oneSided, e)
	default:
		e.Path = pathOf(oldName, newName)
		if !t.known && strings.HasSuffix(oldName, e.Path) && strings.HasSuffix(newName, e.Path) {
			t.oldRoot, t.newRoot = strings.TrimSuffix(oldName, e.Path), strings.TrimSuffix(newName, e.Path)
			t.known = true
		}
	}
}

// resolve takes the top folder off each entry that has only one name.
func (t *topFolders) resolve() error {
	if !t.known {
		t.oldRoot, t.newRoot = "a/", "b/"
	}
	for _, e := range t.oneSided {
		inOld, inNew := strings.HasPrefix(e.Path, t.oldRoot), strings.HasPrefix(e.Path, t.newRoot)
		if e.Status == "" && t.known && t.oldRoot != t.newRoot {
			if !inOld && !inNew {
				return errorAt(e.line, "%s is in neither of the compared folders; use `diff -ruN`", quotePath(e.Path))
			}
			e.Status = statusOf(inNew && (!inOld || len(t.newRoot) > len(t.oldRoot)), true)
		}
		root := t.newRoot
		if e.Status == models.StatusDeleted {
			root = t.oldRoot
		}
		if path := strings.TrimPrefix(e.Path, root); path != "" {
			e.Path = path
		}
	}
	return nil
}

// dropUnresolved deals with "Only in" lines that fit no top folder. They are an error,
// unless the patch is git's: git never writes them, so there they are prose and are dropped.
func dropUnresolved(commits []*commit) error {
	unresolved := func(e *entry) bool { return e.Status == "" }
	byGit := slices.ContainsFunc(commits, func(c *commit) bool {
		return slices.ContainsFunc(c.entries, func(e *entry) bool { return e.oldID != "" })
	})
	for _, c := range commits {
		if i := slices.IndexFunc(c.entries, unresolved); i >= 0 && !byGit {
			return errorAt(
				c.entries[i].line,
				"diff names %s but does not show it; use `diff -ruN`",
				quotePath(c.entries[i].Path),
			)
		}
		c.entries = slices.DeleteFunc(c.entries, unresolved)
	}
	return nil
}
