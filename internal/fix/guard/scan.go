package guard

import (
	"regexp"
	"strings"
)

const quoted = `"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`

// Each of these finds comments, as its first group, and literals, as its second.
var (
	cStyle      = regexp.MustCompile(`(?s)(//[^\n]*|/\*.*?\*/)|(""".*?"""|` + quoted + "|`[^`]*`)")
	pythonStyle = regexp.MustCompile(`(?s)(#[^\n]*)|("""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|` + quoted + `)`)
	// A slash starts a regular expression only where a value is due.
	scriptStyle = regexp.MustCompile(`(?s)(//[^\n]*|/\*.*?\*/)|(` + quoted + "|`(?:\\\\.|[^`\\\\])*`)|" +
		`[(,=:\[!&|?]\s*(/(?:\\.|\[[^\]\n]*\]|[^/*\\\n])(?:\\.|\[[^\]\n]*\]|[^/\\\n])*/)`)
)

// mask returns the source with its comments blanked, and the same with the insides
// of its literals blanked too. Both keep every offset.
func mask(source string, style *regexp.Regexp) (text, code string) {
	t, c := []byte(source), []byte(source)
	for _, m := range style.FindAllStringSubmatchIndex(source, -1) {
		for i := m[2]; i < m[3]; i++ {
			t[i], c[i] = ' ', ' '
		}
		for group := 4; group < len(m); group += 2 {
			for i := m[group] + 1; i < m[group+1]-1; i++ {
				c[i] = ' '
			}
		}
	}
	return string(t), string(c)
}

// closing returns the offset after the bracket that closes the one at open.
func closing(code string, open int) int {
	depth := 0
	for i := open; i < len(code); i++ {
		switch code[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(code)
}

// statementEnd returns the offset of the first of stops that is outside brackets
// and does not continue a chain of calls, or that of the enclosing bracket.
func statementEnd(code string, i int, stops string) int {
	for i < len(code) {
		switch c := code[i]; {
		case c == '(' || c == '[' || c == '{':
			i = closing(code, i)
		case c == ')' || c == ']' || c == '}':
			return i
		case c == '\\':
			i += 2
		case strings.IndexByte(stops, c) >= 0 && (c != '\n' || !chainedCall.MatchString(code[i:min(i+200, len(code))])):
			return i
		default:
			i++
		}
	}
	return len(code)
}

var (
	chainedCall   = regexp.MustCompile(`^\s*\.\w`)
	returnKeyword = regexp.MustCompile(`\b(return)\b`)
)

// statements returns the statements that start at the first group of a match, and end at one of stops.
func statements(code string, start *regexp.Regexp, stops string) []span {
	var found []span
	for _, m := range start.FindAllStringSubmatchIndex(code, -1) {
		found = append(found, span{m[2], statementEnd(code, m[2], stops)})
	}
	return found
}

func matches(code string, pattern *regexp.Regexp) []span {
	var found []span
	for _, m := range pattern.FindAllStringIndex(code, -1) {
		found = append(found, span{m[0], m[1]})
	}
	return found
}
