package malformed

import (
	"fmt"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
)

// A logicalLine is the tokens that Python reads as one line.
type logicalLine struct {
	first, last syntax.Node
	// hasColon is true if there is a colon outside all brackets.
	hasColon bool
}

// pythonLayout finds a wrong indentation, a missing colon, or a line that ends in the middle of an expression.
func (s source) pythonLayout() *Error {
	lines := s.logicalLines()
	levels, opensBlock := []string{""}, false
	for _, line := range lines {
		start := line.first.StartByte()
		indent := s.Source[strings.LastIndexAny(s.Source[:start], "\n\r\f")+1 : start]
		current, message := levels[len(levels)-1], ""
		switch at := slices.Index(levels, indent); {
		case !strings.HasPrefix(indent, current) && !strings.HasPrefix(current, indent):
			return nil // Tabs and spaces are mixed, which only sometimes is an error.
		case opensBlock && len(indent) <= len(current):
			message = "an indented block is missing"
		case opensBlock:
			levels = append(levels, indent)
		case len(indent) > len(current):
			message = "the line is indented, but no block starts there"
		case at < 0:
			message = "the indentation matches no outer block"
		default:
			levels = levels[:at+1]
		}
		switch first, last := line.first.Text(), line.last.Text(); {
		case !line.hasColon && among("def class if elif else for while try except finally with", first):
			message = fmt.Sprintf("the `%s` has no colon", first)
		case among("= + - / % == != < > += -= and or not . import", last):
			message = fmt.Sprintf("the line ends in `%s`", last)
		}
		if message != "" {
			return &Error{Line: line.first.StartLine(), Message: message}
		}
		opensBlock = line.last.Text() == ":"
	}
	if opensBlock {
		return &Error{Line: lines[len(lines)-1].last.StartLine(), Message: "an indented block is missing"}
	}
	return nil
}

// logicalLines returns none unless the file is Python, and its brackets and strings are whole.
func (s source) logicalLines() (lines []logicalLine) {
	if s.Language != syntax.Python || slices.ContainsFunc(s.tokens, isQuote) {
		return nil
	}
	depth, end := 0, 0
	for _, token := range s.tokens {
		if token.Kind() == "line_continuation" {
			continue
		}
		if len(lines) == 0 || depth == 0 && endsLine(s.Source[end:token.StartByte()]) {
			lines = append(lines, logicalLine{first: token})
		}
		line := &lines[len(lines)-1]
		line.last, end = token, token.EndByte()
		switch bracket(token) {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		default:
			line.hasColon = line.hasColon || depth == 0 && token.Text() == ":"
		}
	}
	if depth != 0 {
		return nil
	}
	return lines
}

// endsLine reports whether the space and comments between two tokens have a line break with no backslash before it.
func endsLine(between string) bool {
	for line := range strings.Lines(between) {
		if strings.HasSuffix(line, "\n") && strings.TrimSpace(line) != `\` {
			return true
		}
	}
	return false
}
