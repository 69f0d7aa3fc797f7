package related

import (
	"path"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
)

const (
	maxDocLines  = 3
	maxBodyLines = 12
)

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

// text returns the start of d's comment, its signature and the start of its body.
func (d definition) text() string {
	comment := slices.Clone(d.in.textOf(syntax.Lines{First: d.CommentLine, Last: d.First - 1}))
	comment = slices.DeleteFunc(comment, func(line string) bool { return strings.Trim(line, " \t/*#-=") == "" })
	comment = comment[:min(len(comment), maxDocLines)]
	limit := len(comment) + d.SignatureLines.Last - d.First + 1 + maxBodyLines
	return excerpt(slices.Concat(comment, d.in.textOf(d.Lines)), limit)
}
