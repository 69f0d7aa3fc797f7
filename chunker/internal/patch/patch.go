// Package patch turns the text of a patch into a change.
//
// A scanner walks the text once, and finds commits and their entries among
// whatever surrounds them. The counts in a hunk's header decide where it ends,
// so content is never taken for a header. Entries for the same file are then
// composed into one.
//
// go-diff reads hunk headers and the file headers of diff -u. It does not
// decide where hunks and files end, as it ignores the counts and loses some
// entries that have no hunks.
package patch

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"sotto/models"
)

// A line or an entry takes far more memory than its shortest text, so a limit
// on bytes does not bound it.
const (
	maxLines   = 5_000_000
	maxEntries = 100_000
)

// SplitAdvice is for a patch that is over a limit.
const SplitAdvice = "split it, or leave out generated files"

// An entry is what one commit does to one file.
type entry struct {
	models.File
	line         int    // where its header is in the patch
	oldID, newID string // abbreviated object names, where the patch gives them
	gapped       bool   // its line numbers show that some hunks were left out
}

// file returns the file of an entry that no other entry follows or leads to.
func (e *entry) file() models.File {
	f := e.File
	f.Withheld = e.hidesRemovals() && !f.Binary
	return f
}

// size counts an entry's lines, with one for its header.
func (e *entry) size() int {
	n := 1
	for _, h := range e.Hunks {
		n += len(h.Lines)
	}
	return n
}

// A commit is a message and the entries below it. Entries that come before
// any message belong to a commit without one.
type commit struct {
	subject, body string
	date          time.Time
	logged        bool // printed by git log or git show
	merge         bool
	entries       []*entry
}

// Parse reads a patch, as a whole and commit by commit. Every error is the fault of the text.
func Parse(text string) (whole models.Change, series []models.Change, err error) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	if strings.Count(text, "\n") > maxLines {
		return whole, nil, fmt.Errorf("it is longer than the limit of %d lines; %s", maxLines, SplitAdvice)
	}
	s := newScanner(text)
	if err := s.scan(); err != nil {
		return whole, nil, err
	}
	files, commits, err := combine(s.commits)
	if err != nil {
		return whole, nil, err
	}
	for i := range files {
		finish(&files[i])
	}
	commits = append([]*commit{&s.cover}, commits...)
	whole.Files = files
	whole.Title, whole.Description = describe(commits)
	for _, c := range commits {
		if len(c.entries) > 0 || c.subject != "" || c.body != "" {
			series = append(series, c.change())
		}
	}
	return whole, series, nil
}

func (c *commit) change() models.Change {
	change := models.Change{Title: c.subject, Description: c.body}
	for _, e := range c.entries {
		f := e.file()
		finish(&f)
		change.Files = append(change.Files, f)
	}
	return change
}

// finish takes the noNewline marks off a file's lines, and the lines off a
// binary file that was shown with --text. A file that was text stays text.
func finish(f *models.File) {
	for _, h := range f.Hunks {
		for i := range h.Lines {
			h.Lines[i].Text = strings.TrimSuffix(h.Lines[i].Text, noNewline)
		}
	}
	wasBinary := f.Status == models.StatusAdded || looksBinary(f.Hunks, models.LineAdded)
	if f.Binary || wasBinary && (f.Status == models.StatusDeleted || looksBinary(f.Hunks, models.LineRemoved)) {
		f.Binary, f.Hunks = true, nil
	}
}

// looksBinary reports whether the lines, less those of one kind, hold a NUL, and
// more than one byte in twenty is a NUL or not UTF-8.
func looksBinary(hunks []models.Hunk, without models.LineKind) bool {
	size, nuls, invalid := 0, 0, 0
	for l := range models.Lines(hunks) {
		if l.Kind != without {
			size += len(l.Text)
			nuls += strings.Count(l.Text, "\x00")
			invalid += len(l.Text) - len(strings.ToValidUTF8(l.Text, ""))
		}
	}
	return nuls > 0 && (nuls+invalid)*20 > size
}

// describe makes a title of the first subject, and a description of the rest
// of the messages.
func describe(commits []*commit) (title, description string) {
	var parts []string
	for _, c := range commits {
		if title == "" {
			title = c.subject
		} else if c.subject != "" {
			parts = append(parts, c.subject)
		}
		if c.body != "" {
			parts = append(parts, c.body)
		}
	}
	return title, strings.Join(parts, "\n\n")
}

func errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}

// plainStart matches the first words of a line, as far as one that could be a credential or give one a name.
var plainStart = regexp.MustCompile(`^\s{0,8}(?:(?:[^\s=:"']{1,9}|[-+]\d{1,7},\d{1,7})(?:\s{1,8}|$)){0,8}`)

// excerpt quotes the start of a line. A patch that cannot be parsed has not been
// searched for secrets, and nothing could find one in a piece of it afterwards.
func excerpt(text string) string {
	start := plainStart.FindString(text)
	if start != text {
		start += "…"
	}
	return strconv.Quote(start)
}

// quotePath quotes all of a path or none of it, so that a secret in it can still be masked.
func quotePath(path string) string {
	const longest = 1024
	if len(path) > longest {
		return "a file with a very long name"
	}
	return strconv.Quote(path)
}
