// Package slash finds a "/sotto" command in a comment. It only parses:
// the commands, their help and their handlers are one table, in internal/serve/worker/commands.go.
package slash

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// The names of the commands that matter outside the server's worker.
const (
	Ignore = "ignore"
	Ask    = "ask"
	Help   = "help"
)

const (
	prefix = "/sotto"
	// maxBytes is how much of a comment is searched.
	maxBytes = 16 << 10
)

// A Command is a line such as "/sotto review src/".
type Command struct {
	// Name is in lower case, and need not be a known one. "/sotto" alone is Help.
	Name string
	// Argument is the rest of the line or, for Ask, of the comment.
	Argument string
}

// Parse returns the first command that starts a line of a comment's own prose.
// One in a quotation, a list or a code block is only being talked about.
func Parse(body string) (Command, bool) {
	source := []byte(body[:min(len(body), maxBytes)])
	if !strings.Contains(strings.ToLower(string(source)), prefix) {
		return Command{}, false
	}
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindParagraph {
			continue
		}
		for i := range block.Lines().Len() {
			line := block.Lines().At(i)
			first, rest := word(string(line.Value(source)))
			if !strings.EqualFold(first, prefix) {
				continue
			}
			name, argument := word(rest)
			name = cmp.Or(strings.ToLower(strings.TrimRight(name, ".,:;!")), Help)
			if name == Ask {
				argument = question(body[line.Start:])
			}
			return Command{name, argument}, true
		}
	}
	return Command{}, false
}

// question returns all that follows a command's two words.
func question(text string) string {
	_, text = word(text)
	_, text = word(text)
	return strings.ReplaceAll(text, "\r\n", "\n")
}

func word(line string) (first, rest string) {
	line = strings.TrimSpace(line)
	if i := strings.IndexFunc(line, unicode.IsSpace); i >= 0 {
		return line[:i], strings.TrimSpace(line[i:])
	}
	return line, ""
}

// Unquoted returns the argument without the quotes that people put around a name.
func (c Command) Unquoted() string { return strings.Trim(c.Argument, "`\"'“”‘’") }
