package anchor

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Replacement turns a model's replacement for its quote into one for the whole
// of the place's lines, indented as they are. A forge applies it with a click,
// so it is empty whenever that cannot be done with certainty.
func (p Place) Replacement(quoted, suggestion string) string {
	code, lines := strings.Join(p.Code, "\n"), codeLines(suggestion)
	if p.old || strings.TrimSpace(suggestion) == "" || !utf8.ValidString(code) || hasGutter(lines, p.Code[0]) {
		return ""
	}
	var result string
	fragment := strings.TrimSpace(quoted)
	switch {
	case newQuote(quoted).score(tokenise(code)) == 1:
		result = indent(lines, margin(p.Code[0]))
	case len(lines) == 1 && strings.Count(code, fragment) == 1:
		before, after, _ := strings.Cut(code, fragment)
		// The model may have quoted a fragment and yet rewritten the whole line.
		if repeats(lines[0], before) || repeats(lines[0], after) {
			return ""
		}
		result = before + strings.TrimSpace(lines[0]) + after
	}
	if result == code {
		return ""
	}
	return result
}

func repeats(suggestion, rest string) bool {
	tokens := tokenise(rest)
	return len(tokens) > 0 && contains(tokenise(suggestion), tokens)
}

// hasGutter reports whether the lines are written as a diff, though the code is not.
func hasGutter(lines []string, code string) bool {
	marked := func(line string) bool { return withoutGutter(line) != strings.TrimSpace(line) }
	return !marked(code) && slices.ContainsFunc(lines[:1], marked)
}

func margin(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// indent gives the first line the margin wanted, and the others their place
// relative to it. Models write those either as in the file, or from the left edge.
func indent(lines []string, wanted string) string {
	own := margin(lines[0])
	inPlace := own == "" && !slices.ContainsFunc(lines[1:], func(l string) bool { return l != "" && !strings.HasPrefix(l, wanted) })
	out := make([]string, len(lines))
	for i, line := range lines {
		if line != "" && (i == 0 || !inPlace) {
			line = wanted + strings.TrimPrefix(line, own)
		}
		out[i] = line
	}
	return strings.Join(out, "\n")
}
