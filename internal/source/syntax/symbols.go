package syntax

import (
	"cmp"
	"strings"
)

// Lines is a range of lines, which count from 1.
type Lines struct{ First, Last int }

// Holds reports whether a line is in the range.
func (l Lines) Holds(line int) bool { return l.First <= line && line <= l.Last }

func linesOf(n Node) Lines { return Lines{n.StartLine(), n.EndLine()} }

// Symbols is what a file defines and uses, each in the order of the source. It is taken from the syntax alone: no type
// is inferred and no name is resolved.
type Symbols struct {
	Definitions []Definition
	References  []Reference
	Functions   []Function
	// Imports holds the text of each statement that brings in another module.
	Imports []string
	// Namespaces holds the names of the Go package, or of the namespaces and modules that the file opens.
	Namespaces []string
	// Names holds the lines on which the code has each name, in order.
	Names map[string][]int
}

// A Function is a piece of code that can be read by itself. It is a function with a name and a body, or else one with
// no name that is outside those. Within one of the latter, it must follow a string, as the body of a test does.
type Function struct {
	// Lines takes in the comment and the decorators above it.
	Lines
	Name string
	// Heading is the line with its name, or with that string.
	Heading int
}

// A place is what surrounds a node.
type place struct {
	// owner is the innermost type, and isMember is true if no function lies between.
	owner                          string
	isMember, inFunction, inImport bool
	// inNamed is true within a function that has a name.
	inNamed bool
	// scope is what a definition here is local to.
	scope Lines
}

// A symbolReader fills Symbols in one walk of a tree.
type symbolReader struct {
	Symbols
	vocabulary
	tree *Tree
	// defined holds the names of the definitions, and bound the values that those names are given to.
	defined, bound map[Node]bool
	// preambles holds each run of comments and decorators that have lines of their own, by its last line.
	preambles map[int]preamble
}

// A preamble has the first line of a run of comments and decorators, and that of its first decorator or else 0.
type preamble struct{ first, decorator int }

// Symbols returns what the file defines and uses. Where it has syntax errors, some may be missing.
func (t *Tree) Symbols() Symbols {
	r := symbolReader{
		Symbols: Symbols{Names: map[string][]int{}}, vocabulary: vocabularyOf(t.Language), tree: t,
		defined: map[Node]bool{}, bound: map[Node]bool{}, preambles: map[int]preamble{},
	}
	r.visit(t.Root, place{})
	return r.Symbols
}

func (r *symbolReader) visit(n Node, at place) {
	switch {
	case !n.IsNamed(), n.is("jsx_closing_element"):
		return
	case isName(n):
		r.Names[n.Text()] = append(r.Names[n.Text()], n.StartLine())
		if !r.defined[n] && !isLabel(n) {
			r.References = append(r.References, r.reference(n, at))
		}
		return
	case n.IsComment():
		r.addToPreamble(n, 0)
		return
	case r.decorators.has(n):
		if n.siblingAfter().StartLine() > n.EndLine() || n.Parent().EndByte() == n.EndByte() {
			r.addToPreamble(n, n.StartLine())
		}
		at.inFunction = true // Its arguments define nothing.
	case at.inImport, r.bound[n]:
	case r.isImport(n):
		r.Imports = append(r.Imports, n.Text())
		at.inImport = true
	case r.namespaces.has(n):
		r.Namespaces = append(r.Namespaces, cmp.Or(n.Field("name"), n.Child(0)).Text())
	case isArgumentList(n) && r.tree.Language != Ruby: // There, "private" takes a definition as its argument.
		// Other code has no name for what a callback or a literal defines, unless the call's result is given one.
		if !at.isMember || at.inFunction {
			at.scope = linesOf(n)
		}
	case r.extensions.has(n):
		at.owner, at.isMember = declaredBy(n).name.Text(), true
	default:
		at = r.define(n, at)
	}
	for child := range n.children() {
		r.visit(child, at)
	}
}

// addToPreamble records a comment or a decorator, unless something is before it on its line.
func (r *symbolReader) addToPreamble(n Node, decorator int) {
	if before := strings.TrimRight(r.tree.Source[:n.StartByte()], " \t\ufeff"); before != "" &&
		!strings.HasSuffix(before, "\n") {
		return
	}
	above := r.preambles[n.StartLine()-1]
	r.preambles[n.EndLine()] = preamble{cmp.Or(above.first, n.StartLine()), cmp.Or(above.decorator, decorator)}
}

// isImport also knows the calls by which JavaScript, Ruby and PHP load a module, where one is a whole statement.
func (v vocabulary) isImport(n Node) bool {
	switch n.Kind() {
	case "export_statement":
		return !n.Field("source").IsZero()
	case "lexical_declaration", "variable_declaration":
		value := n.Child(0).Field("value")
		return n.Child(1).IsZero() && (isRequire(value) || isRequire(value.Field("object")))
	case "expression_statement":
		return isRequire(n.Child(0))
	case "call":
		return isRequire(n) && n.Parent().is("program")
	}
	return n.IsNamed() && v.imports.has(n)
}

func isRequire(n Node) bool {
	if n.is("require_expression", "require_once_expression") {
		return n.Child(0).IsString()
	}
	callee := n.Child(0)
	return n.is("call", "call_expression") && isName(callee) && n.Field("arguments").Child(0).IsString() &&
		(callee.Text() == "require" || callee.Text() == "require_relative")
}
