package patch

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"sotto/models"
)

var onlyInLine = regexp.MustCompile(`^Only in (.+?): (.+)$`)

// readOnlyIn lists a file that diff -r names without showing its content.
func (s *scanner) readOnlyIn(text string) {
	m := onlyInLine.FindStringSubmatch(text)
	e := &entry{line: s.number}
	// Not every diff quotes these names, so a quote may be a part of one.
	e.Path = strings.TrimSuffix(cmp.Or(unquote(m[1]), m[1]), "/") + "/" + cmp.Or(unquote(m[2]), m[2])
	s.list(e)
	s.trees.lone = append(s.trees.lone, e)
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

// refuseTranslated looks among lines that were passed over for diff's notices
// in another language. Their words vary, but "Only in" has a compared folder
// and then a colon, and the others have a path in each folder.
func (t *trees) refuseTranslated(passed []cursor) error {
	if !t.known || t.oldRoot == "" || t.newRoot == "" || t.oldRoot == t.newRoot {
		return nil
	}
	folder := func(root string) string {
		return `(^|[^!-~])` + regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSuffix(root, "/"), "\ufffd"))
	}
	const particle = `('\w+| ?[^ :]*[^ -~][^ :]*)?` // a suffix, or one word that is not English
	before, after := folder(t.oldRoot), folder(t.newRoot)
	translated, err := regexp.Compile(`(` + before + `|` + after + `)(/[^:]*)?` + particle + ` ?(: |：)|` + before +
		`/\S.*` + after + `/\S`)
	if err != nil {
		return errors.New("the names of the compared folders are too long")
	}
	for _, c := range passed {
		if _, text := c.split(); translated.MatchString(text) && !strings.Contains(text, "diff -") {
			return errorAt(c.number, "%s seems to name a file that diff does not show; use `LC_ALL=C diff -ruN`", excerpt(text))
		}
	}
	return nil
}

// trees finds the two top folders that a plain diff compares. Entries with a
// name on both sides show them, and those with one name wait until the end.
type trees struct {
	oldRoot, newRoot string
	known            bool
	lone             []*entry // entries with one name; those from "Only in" have no status yet
}

// name gives an entry its path and status.
func (t *trees) name(e *entry, oldName, newName string) {
	e.Status = statusOf(oldName == devNull, newName == devNull)
	switch e.Status {
	case models.StatusAdded:
		e.Path, t.lone = newName, append(t.lone, e)
	case models.StatusDeleted:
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
		if e.Status == models.StatusDeleted {
			root = t.oldRoot
		}
		if path := strings.TrimPrefix(e.Path, root); path != "" {
			e.Path = path
		}
	}
	return nil
}

// dropUnplaced deals with "Only in" lines that fit no top folder. Beside git's
// entries they are somebody's words, as git never writes them.
func dropUnplaced(commits []*commit) error {
	unplaced := func(e *entry) bool { return e.Status == "" }
	byGit := slices.ContainsFunc(commits, func(c *commit) bool {
		return slices.ContainsFunc(c.entries, func(e *entry) bool { return e.oldID != "" })
	})
	for _, c := range commits {
		if i := slices.IndexFunc(c.entries, unplaced); i >= 0 && !byGit {
			return errorAt(c.entries[i].line, "diff names %s but does not show it; use `diff -ruN`", excerpt(c.entries[i].Path))
		}
		c.entries = slices.DeleteFunc(c.entries, unplaced)
	}
	return nil
}
