package related

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
)

const (
	maxCommentLines, maxDocLines = 40, 3
	openingLines, maxBodyLines   = 6, 12
	longSummaryBytes             = 600
)

// condition matches a line that chooses whether the next one runs.
var condition = regexp.MustCompile(`^[\s}]*(?:if|elif|elsif|else|unless|case|when|except|catch|rescue)\b`)

// A definition is a function, type or constant in a file. A constructor goes by the name of its class.
type definition struct {
	syntax.Definition
	in *source
}

// definitions returns the file's definitions of a name, or all of them for "".
func (s *source) definitions(name string) (found []definition) {
	for _, d := range s.Definitions {
		if d.Constructor {
			d.Name = d.Owner
		}
		if d.Constructor || d.Kind == syntax.KindType {
			d.Owner = ""
		}
		if name == "" || d.Name == name {
			found = append(found, definition{d, s})
		}
	}
	return found
}

func (d definition) fullName() string { return strings.TrimPrefix(d.Owner+"."+d.Name, ".") }

// identity is the same for two definitions of one file that callers cannot tell apart.
func (d definition) identity() [3]string { return [3]string{d.Owner, d.Name, d.Signature} }

// isOverloadOf also counts a C function and its prototype as overloads, and a class and its constructors.
func (d definition) isOverloadOf(other definition) bool {
	return d.Owner == other.Owner && d.Scope == other.Scope && d.in.sameUnit(other.in)
}

func (d definition) isPrivate() bool {
	return slices.Contains(d.Modifiers, "private") || slices.Contains(d.Modifiers, "static") && path.Ext(d.in.path) == ".c"
}

// callable leaves a class out of its own overloads if its constructors say what a call of it takes.
func callable(overloads []definition) []definition {
	if !slices.ContainsFunc(overloads, func(d definition) bool { return d.Kind == syntax.KindFunction }) {
		return overloads
	}
	return slices.DeleteFunc(slices.Clone(overloads), func(d definition) bool {
		return d.Kind == syntax.KindType && !d.HasParameters
	})
}

// comment returns the numbers of the lines of d's comment or docstring that have words.
func (d definition) comment() []int {
	lines := syntax.Lines{First: d.CommentLine, Last: d.First - 1}
	for _, quotes := range []string{`"""`, `'''`} {
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(d.Body, "r"), quotes); ok && d.in.lang.name == "python" {
			docstring, _, _ := strings.Cut(rest, quotes)
			lines.First = d.Last - strings.Count(d.Body, "\n")
			lines.Last = lines.First + strings.Count(docstring, "\n")
		}
	}
	return slices.DeleteFunc(numbersOf(lines, maxCommentLines), func(n int) bool { return !hasText(d.in.line(n)) })
}

// summary returns what a caller has to know of d: the start of its comment, its signature, and the lines that return
// or raise, each with its condition. A short body is given whole.
func (d definition) summary() string {
	comment := d.comment()
	lines := slices.Concat(comment[:min(len(comment), maxDocLines)],
		numbersOf(syntax.Lines{First: d.First, Last: d.SignatureLines.Last}, maxBodyLines))
	limit := len(lines) + maxBodyLines
	body := syntax.Lines{First: d.SignatureLines.Last + 1, Last: d.Last}
	if len(comment) > 0 && comment[0] > d.First {
		body.First = comment[len(comment)-1] + 1
	}
	exits := d.exits()
	whole := d.in.pick(slices.Concat(lines, numbersOf(body, maxCommentLines)), limit+1)
	if count(d.in.textOf(body), hasText) <= maxBodyLines && len(whole) <= longSummaryBytes {
		return whole
	}
	if len(exits) == 0 {
		return d.in.pick(append(lines, numbersOf(body, 2*openingLines)...), len(lines)+openingLines)
	}
	seen := map[string]bool{}
	for _, e := range exits {
		if seen[e.text] {
			continue
		}
		seen[e.text] = true
		if lines = append(lines, e.First); condition.MatchString(d.in.line(e.First - 1)) {
			lines = append(lines, e.First-1)
		}
	}
	return d.in.pick(lines, limit)
}
