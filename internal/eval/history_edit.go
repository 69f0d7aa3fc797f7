package eval

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"sotto/chunker"
	"sotto/internal/source/codeline"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

// A small change is within all of these.
const (
	maxEditLines = 20
	maxEditBytes = 6000
	// maxEditSpan is from the first changed line of code to the last, so that
	// they can pass for one defect.
	maxEditSpan = 30
)

var (
	// notCode matches a blank line, a comment or an import.
	notCode = regexp.MustCompile(
		`^\s*($|//|/\*|\*($|[\s/])|#($|[\s#!:])|--\s|#\s*include\b|(import|use|using)\s[^(]*\(?\s*$|` +
			`from\s+\S+\s+import\s|([\w.]+\s)?"[\w./-]+"\s*$)`,
	)
	endComment = regexp.MustCompile(`\s(#\s|//).*`)
)

func sourceGlobs() []string {
	globs := pathkind.LanguageExtensions()
	for i, extension := range globs {
		globs[i] = "*" + extension
	}
	return globs
}

// An edit is one file's part of a patch.
type edit struct {
	file models.File
	text string
}

// sourceEdits returns the parts of a patch that change the product itself, or
// none if any part cannot be read.
func sourceEdits(patch string) []edit {
	const header = "diff --git "
	var edits []edit
	for patch != "" {
		text := patch
		if i := strings.Index(patch, "\n"+header); i >= 0 {
			text = patch[:i+1]
		}
		patch = patch[len(text):]
		change, err := chunker.Parse(strings.NewReader(text))
		if err != nil || len(change.Files) != 1 {
			return nil
		}
		if file := change.Files[0]; pathkind.Of(file.Path) == pathkind.Source {
			edits = append(edits, edit{file, text})
		}
	}
	return edits
}

// changedCode is an edit without its comments, imports and spacing.
type changedCode struct {
	added, removed []string
	// first and last are new-side lines. A removal counts as the lines beside it.
	first, last int
	// key is the same for edits that do the same.
	key string
}

// smallCode reports whether e is a small change to code, and returns that code.
func (e edit) smallCode() (code changedCode, ok bool) {
	if e.file.Status != models.StatusModified || e.file.ChangedLines() > maxEditLines || len(e.text) > maxEditBytes ||
		!utf8.ValidString(e.text) {
		return code, false
	}
	var places []int
	for _, h := range e.file.Hunks {
		for i, l := range h.Lines {
			switch {
			case l.Kind == models.LineContext || notCode.MatchString(l.Text):
			case l.Kind == models.LineAdded:
				code.added = append(code.added, bareCode(l.Text))
				places = append(places, l.Number)
			default:
				code.removed = append(code.removed, bareCode(l.Text))
				places = append(places, besideRemoval(h.Lines, i)...)
			}
		}
	}
	added, removed := strings.Join(code.added, ""), strings.Join(code.removed, "")
	if added == removed || len(places) == 0 {
		return code, false
	}
	code.first, code.last = slices.Min(places), slices.Max(places)
	code.key = e.file.Path + "\n" + removed + "\n" + added
	return code, code.last-code.first < maxEditSpan
}

// besideRemoval returns the line that replaces a removed one or, if none does,
// those before and after it.
func besideRemoval(lines []models.Line, removed int) (numbers []int) {
	number := lines[removed].Number
	for _, l := range lines {
		switch {
		case l.Kind == models.LineAdded && l.Number == number:
			return []int{number}
		case l.Kind != models.LineRemoved && (l.Number == number || l.Number == number-1):
			numbers = append(numbers, l.Number)
		}
	}
	return numbers
}

// bareCode returns a line without its spacing or a comment at its end. Mistaking code for such a comment only
// loses a candidate.
func bareCode(text string) string { return codeline.Squeeze(endComment.ReplaceAllString(text, "")) }
