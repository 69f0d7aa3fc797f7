package chunker

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"sotto/models"
)

// Outline cuts a deleted file down to at most that many lines: its opening, and
// then its least indented lines, which are its declarations in most languages.
// Long lines lose their ends. A file that is short enough keeps every line.
func Outline(file models.File, most int) models.File {
	var lines []models.Line
	for l := range models.Lines(file.Hunks) {
		if len(l.Text) > maxContextBytes {
			l.Text = prefix(l.Text, maxContextBytes) + cutMark
		}
		lines = append(lines, l)
	}
	keep := make([]bool, len(lines))
	opening := most / 4
	if len(lines) <= most {
		opening = most
	}
	var candidates []int
	seen := map[string]bool{}
	for i, l := range lines {
		text := strings.TrimSpace(l.Text)
		keep[i] = i < opening
		if !keep[i] && !seen[text] && strings.ContainsFunc(text, unicode.IsLetter) && !commentStart.MatchString(text) {
			candidates = append(candidates, i)
		}
		seen[text] = true
	}
	slices.SortStableFunc(candidates, func(a, b int) int {
		return cmp.Compare(indentation(lines[a].Text), indentation(lines[b].Text))
	})
	for _, i := range candidates[:min(len(candidates), most-opening)] {
		keep[i] = true
	}
	file.Hunks = keepLines(lines, keep)
	return file
}
