package malformed

import (
	"cmp"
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
	var heads clauses
	for _, line := range lines {
		start := line.first.StartByte()
		indent := s.Source[strings.LastIndexAny(s.Source[:start], "\n\r\f")+1 : start]
		current, message := levels[len(levels)-1], ""
		switch at := slices.Index(levels, indent); {
		case !strings.HasPrefix(indent, current) && !strings.HasPrefix(current, indent):
			if opensBlock || strings.Contains(indent+"."+current, " \t") || strings.Contains(indent+"."+current, "\t ") {
				return nil // Tabs and spaces are mixed, which here only sometimes is an error.
			}
			message = "the indentation has both tabs and spaces"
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
		message = cmp.Or(message, heads.add(len(levels)-1, strings.TrimSuffix(line.first.Text(), "*")))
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
	if message := heads.add(0, ""); message != "" {
		return &Error{Line: lines[len(lines)-1].last.StartLine(), Message: message}
	}
	return nil
}

// clauses holds the first word of the latest line at each depth of indentation that is still open.
type clauses []string

// add takes the next line's first word, and says what is wrong with it in that place, or returns "".
func (c *clauses) add(depth int, word string) (message string) {
	open := min(depth, len(*c))
	ended, previous := (*c)[open:], ""
	if len(ended) > 0 {
		previous, ended = ended[0], ended[1:]
	}
	follows, isClause := map[string]string{
		"elif": "if elif", "else": "if elif for async while except", "except": "try except", "finally": "try except else",
	}[word]
	switch {
	case slices.Contains(ended, "try"), previous == "try" && !among("except finally", word):
		message = "a `try` has no `except` or `finally`"
	case isClause && !among(follows, previous):
		message = fmt.Sprintf("the `%s` continues no statement", word)
	}
	*c = append((*c)[:open], word)
	return message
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
