package references

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/check/references/snapshot"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

var (
	// conflictMarker matches the first or the last line of a conflict. The line of equals signs between them is also
	// how several markup languages underline a heading.
	conflictMarker = regexp.MustCompile(`^(<{7}|>{7})(?: (\S.*?))?\s*$`)
	// editLabel matches the labels of the edit formats that borrow git's markers, and that prompts describe.
	editLabel = regexp.MustCompile(`^(SEARCH|REPLACE|ORIGINAL|UPDATED)$`)
	// transcript matches the files that record a program's output.
	transcript = regexp.MustCompile(`\.(txtar|golden|expected|snap|patch|diff|rej|t|bats)$`)
	// longString matches what opens or closes a string of several lines, after passing over the shorter strings and
	// the comments, in which the same characters mean nothing.
	longString = regexp.MustCompile(
		"(\"\"\"|'''|`|\\br#+\"|<<[-~<]?['\"]?[A-Z_]{2,})|\"(?:[^\"\\\\\n]|\\\\.)*\"|'(?:[^'\\\\\n]|\\\\.)*'|" +
			`(?://|# ).*|(?m:^)\s*/\*(?s:.*?)\*/`)
	// noHereDocument matches the files in whose languages "<<" is only an operator.
	noHereDocument = regexp.MustCompile(`\.([ch](pp|xx)?|cc|cs|go|java|kts?|[cm]?[jt]sx?|py|rs|scala|swift|zig)$`)
	// A fence opens or closes a block of code. What is a fence in one format underlines a heading in another.
	markdownFence = regexp.MustCompile("(?m)^ {0,3}(```|~~~)")
	asciiDocFence = regexp.MustCompile("(?m)^(```|(----|\\.\\.\\.\\.)\r?$)")
	textFence     = regexp.MustCompile("(?m)^ {0,3}```[^`]")
)

// conflicts returns a finding for the conflict markers that a change adds to a file. The function whole
// returns the file's text, or nil.
func conflicts(f models.File, whole func() []byte) (models.Finding, bool) {
	if snapshot.IsFixture(f.Path) || transcript.MatchString(f.Path) {
		return models.Finding{}, false
	}
	var markers []models.Line
	kinds := map[byte]bool{}
	for _, hunk := range f.Hunks {
		for i, line := range hunk.Lines {
			text := strings.TrimPrefix(line.Text, "\ufeff")
			if line.Kind != models.LineAdded || !strings.HasPrefix(text, "<<<") && !strings.HasPrefix(text, ">>>") {
				continue
			}
			match := conflictMarker.FindStringSubmatch(text)
			if match == nil || editLabel.MatchString(match[2]) {
				continue
			}
			if len(markers) == 0 && isQuoted(f.Path, textBefore(whole(), hunk.Lines[:i], line.Number)) {
				return models.Finding{}, false
			}
			markers, kinds[text[0]] = append(markers, line), true
		}
	}
	// In prose, a line of ">" alone may be a quotation of a quotation.
	if len(markers) == 0 || !kinds['<'] && isProse(f.Path) && strings.TrimSpace(markers[0].Text) == ">>>>>>>" {
		return models.Finding{}, false
	}
	finding := findingAt(f.Path, markers[0])
	finding.Key = "conflict " + f.Path
	finding.Title = "A merge conflict is not resolved"
	finding.Evidence = fmt.Sprintf("Line %d is a marker that git writes around a conflict.", markers[0].Number)
	if len(markers) > 1 {
		finding.Evidence += fmt.Sprintf(" The last of the %d in this file is on line %d.",
			len(markers), markers[len(markers)-1].Number)
	}
	finding.Fix = "Keep the lines that are meant, and remove the markers."
	return finding, true
}

// textBefore returns what comes before a line: in the whole file if that is at hand, or else in its hunk.
func textBefore(whole []byte, hunk []models.Line, number int) string {
	if whole != nil {
		return strings.Join(strings.SplitAfter(string(whole), "\n")[:min(number-1, strings.Count(string(whole), "\n"))], "")
	}
	var text strings.Builder
	for _, line := range hunk {
		if line.Kind != models.LineRemoved {
			text.WriteString(line.Text + "\n")
		}
	}
	return text.String()
}

func isProse(name string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown", ".adoc", ".rst", ".txt"}, path.Ext(name))
}

func fenceOf(name string) *regexp.Regexp {
	switch path.Ext(name) {
	case ".adoc":
		return asciiDocFence
	case ".rst", ".txt":
		return textFence
	default:
		return markdownFence
	}
}

// isQuoted reports whether a text ends within a block of code in prose, or within a string of several lines in
// code. A marker there is likely to be an example, or the input of a test.
func isQuoted(name, before string) bool {
	if isProse(name) {
		return len(fenceOf(name).FindAllString(before, -1))%2 == 1
	}
	for isCode := pathkind.IsCode(name); isCode; {
		at := longString.FindStringSubmatchIndex(before)
		if at == nil {
			break
		}
		opening := before[max(0, at[2]):max(0, at[3])]
		if before = before[at[1]:]; opening == "" || opening[0] == '<' && noHereDocument.MatchString(name) {
			continue
		}
		closing := strings.TrimLeft(opening, `<-~'"`)
		if hashes, isRaw := strings.CutPrefix(opening, "r"); isRaw {
			closing = `"` + strings.TrimSuffix(hashes, `"`)
		} else if opening[0] != '<' {
			closing = opening
		}
		var closed bool
		if _, before, closed = strings.Cut(before, closing); !closed {
			return true
		}
	}
	return false
}
