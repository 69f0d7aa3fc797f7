package eval

import (
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/codeline"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

var (
	// notCode matches a blank line, a comment or an import.
	notCode = regexp.MustCompile(
		`^\s*($|//|/\*|\*($|[\s/])|#($|[\s#!:])|--\s|#\s*include\b|(import|use|using)\s[^(]*\(?\s*$|` +
			`from\s+\S+\s+import\s|([\w.]+\s)?"[\w./-]+"\s*$)`,
	)
	endComment = regexp.MustCompile(`\s(#\s|//|/\*.*\*/\s*$).*`)
)

func sourceGlobs() []string {
	globs := pathkind.LanguageExtensions()
	for i, extension := range globs {
		globs[i] = "*" + extension
	}
	return globs
}

// A codeLine is a line of code without the comment at its end.
type codeLine struct {
	path   string
	number int
	text   string
}

// squeezed joins lines without their white space.
func squeezed(lines ...codeLine) string {
	var b strings.Builder
	for _, l := range lines {
		b.WriteString(codeline.Squeeze(l.text))
	}
	return b.String()
}

// hasCode reports whether one of some lines is the same code as another line.
func hasCode(lines []codeLine, line codeLine) bool {
	code := squeezed(line)
	return slices.ContainsFunc(lines, func(l codeLine) bool { return squeezed(l) == code })
}

// An edit is a run of changed lines of code. Its added lines have their new numbers, and all others their old ones.
type edit struct {
	removed, added []codeLine
	// before and after hold the nearest unchanged line of code on each side, if the diff shows one.
	before, after []codeLine
	// start is the new number of the line at which the run starts.
	start int
}

// sourceEdits returns the edits to the product's own code. It leaves out tests, documents, comments, imports, and
// edits that only change white space.
func sourceEdits(files []models.File) []edit {
	return slices.DeleteFunc(allEdits(files), func(e edit) bool { return squeezed(e.removed...) == squeezed(e.added...) })
}

// allEdits is sourceEdits with the edits that leave the code the same.
func allEdits(files []models.File) (edits []edit) {
	for _, file := range files {
		if pathkind.Of(file.Path) != pathkind.Source || pathkind.Language(file.Path) == "" {
			continue
		}
		shift := 0
		for _, h := range file.Hunks {
			edits = append(edits, hunkEdits(file.Path, h, &shift)...)
		}
	}
	return edits
}

// hunkEdits returns a hunk's edits, among them empty ones. It keeps shift as what turns a new number into an old one.
func hunkEdits(path string, h models.Hunk, shift *int) (edits []edit) {
	var e edit
	for _, l := range h.Lines {
		line := codeLine{path, l.Number + *shift, endComment.ReplaceAllString(l.Text, "")}
		switch l.Kind {
		case models.LineAdded:
			line.number = l.Number
			*shift--
		case models.LineRemoved:
			*shift++
		case models.LineContext:
		}
		switch {
		case notCode.MatchString(l.Text):
			continue
		case l.Kind == models.LineContext:
			e.after = []codeLine{line}
			edits, e = append(edits, e), edit{before: e.after}
			continue
		case l.Kind == models.LineAdded:
			e.added = append(e.added, line)
		default:
			e.removed = append(e.removed, line)
		}
		if e.start == 0 {
			e.start = l.Number
		}
	}
	return append(edits, e)
}

// changedCode returns all the lines that some edits remove, and all that they add.
func changedCode(edits []edit) (removed, added []codeLine) {
	for _, e := range edits {
		removed, added = append(removed, e.removed...), append(added, e.added...)
	}
	return removed, added
}

// words returns the names, numbers and operators of some lines.
func words(lines ...codeLine) (all []string) {
	for _, l := range lines {
		all = append(all, codeline.Tokens(l.text)...)
	}
	return slices.DeleteFunc(all, func(token string) bool { return strings.Trim(token, "(){}[],;.:\"'") == "" })
}

// difference returns the words that either list has more often than the other, as many times more.
func difference(a, b []string) (differ []string) {
	b = slices.Clone(b)
	for _, word := range a {
		if i := slices.Index(b, word); i >= 0 {
			b = slices.Delete(b, i, i+1)
		} else {
			differ = append(differ, word)
		}
	}
	return append(differ, b...)
}

// distinctWords is how many words make a line recognisable away from its place.
const distinctWords = 4

// earlierForm returns the removed line from which some edits made an added one, and the words in which they differ.
// The line may have been moved, cut from a longer one, or had up to a third of its words replaced.
func earlierForm(edits []edit, line codeLine) (earlier codeLine, altered []string, ok bool) {
	now, code := words(line), squeezed(line)
	distinct, least := len(now) >= distinctWords, 2*len(now)/3+1
	for _, e := range edits {
		inPlace := slices.Contains(e.added, line)
		for _, old := range e.removed {
			differ := difference(words(old), now)
			if distinct && isCutFrom(e, old, code) {
				differ = nil
			}
			if (inPlace || distinct || len(differ) == 0 && !codeline.Commonplace(line.text)) && len(differ) < least {
				earlier, altered, least, ok = old, differ, len(differ), true
			}
		}
	}
	return earlier, altered, ok
}

// isCutFrom reports whether some code is part of a line that an edit wrapped, and so kept all the words of.
func isCutFrom(e edit, old codeLine, code string) bool {
	if !strings.Contains(squeezed(old), strings.TrimSuffix(code, ",")) {
		return false
	}
	before, after := words(old), words(e.added...)
	return len(difference(before, after)) == len(after)-len(before)
}

// addedLine returns the line that some edits add at a place.
func addedLine(edits []edit, path string, number int) (codeLine, bool) {
	_, added := changedCode(edits)
	if i := slices.IndexFunc(added, func(l codeLine) bool { return l.path == path && l.number == number }); i >= 0 {
		return added[i], true
	}
	return codeLine{}, false
}
