package anchor

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// codeSpan matches a text that is wholly Markdown's inline code.
var codeSpan = regexp.MustCompile("^`[^`]+`$")

// Replacement turns a model's replacement for its quote into one for the whole
// of the place's lines, indented as they are. A forge applies it with a click,
// so it is empty whenever that cannot be done with certainty, or would repeat or drop a line.
func (p Place) Replacement(quoted, suggestion string) string {
	code, lines := strings.Join(p.Code, "\n"), codeLines(suggestion)
	if p.inferred || strings.TrimSpace(suggestion) == "" || !utf8.ValidString(code) {
		return ""
	}
	if bare := strings.TrimSpace(lines[0]); len(lines) == 1 && !strings.Contains(code, "`") && codeSpan.MatchString(bare) {
		lines[0] = strings.Trim(bare, "`")
	}
	if gutterDepth(lines[0]) > gutterDepth(p.Code[0]) || slices.ContainsFunc(lines, isNotCode) {
		return ""
	}
	var result string
	fragment, tokens := strings.TrimSpace(quoted), tokenise(code)
	switch {
	case newQuote(quoted).score(tokens) == 1 && len(tokens) < maxTokens:
		lines = p.inFileUnits(lines)
		result = p.indentLike(codeLines(quoted), lines)
		// A closing bracket that matches the next line may still be the suggestion's own.
		if trimmed, ok := p.trimNeighbours(lines); ok && openBrackets(trimmed) == openBrackets(code) {
			result = trimmed
		}
	case len(lines) == 1 && strings.Count(code, fragment) == 1:
		before, after, _ := strings.Cut(code, fragment)
		// The model may have quoted a fragment and yet rewritten the whole line.
		if repeats(lines[0], before) || repeats(lines[0], after) || restarts(lines[0], before, fragment) {
			return ""
		}
		result = before + strings.TrimSpace(lines[0]) + after
	}
	// With other brackets left open, it was written for more lines than these, or fewer.
	if result == code || openBrackets(result) != openBrackets(code) || p.repeatsNeighbour(result) || p.dropsLine(result) {
		return ""
	}
	return result
}

// repeats reports whether a suggestion holds the rest of the line, outside the quoted fragment.
func repeats(suggestion, rest string) bool {
	tokens := tokenise(rest)
	return len(tokens) > 0 && contains(tokenise(suggestion), tokens)
}

// restarts reports whether a suggestion begins as the line does, and not as the fragment.
func restarts(suggestion, before, fragment string) bool {
	first := func(text string) string { return append(tokenise(text), "")[0] }
	return first(suggestion) == first(before) && first(suggestion) != first(fragment)
}

// gutterDepth counts the numbers and signs that lead a line. Code can have
// some of its own, as a list in YAML does.
func gutterDepth(line string) int {
	depth := 0
	for ; withoutGutter(line) != strings.TrimSpace(line); depth++ {
		line = withoutGutter(line)
	}
	return depth
}

// isNotCode reports whether a line is a stray fence, or stands for code left out.
func isNotCode(line string) bool {
	text := strings.Trim(line, " \t/#*")
	return strings.HasPrefix(text, "```") || text == "..." || text == "…" || strings.HasPrefix(text, "... ")
}

func openBrackets(code string) (open [3]int) {
	for i, pair := range [3]string{"()", "[]", "{}"} {
		open[i] = strings.Count(code, pair[:1]) - strings.Count(code, pair[1:])
	}
	return open
}
