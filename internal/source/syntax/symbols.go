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
	// scope is the innermost function that has a name.
	scope Lines
}

// A symbolReader fills Symbols in one walk of a tree.
type symbolReader struct {
	Symbols
	vocabulary
	tree *Tree
	// defined holds the names of the definitions, and bound the values that those names are given to.
	defined, bound map[Node]bool
	// commentAt and decoratorAt hold the first line of each that starts a line, by its last line.
	commentAt, decoratorAt map[int]int
}

// Symbols returns what the file defines and uses. Where it has syntax errors, some may be missing.
func (t *Tree) Symbols() Symbols {
	r := symbolReader{
		Symbols: Symbols{Names: map[string][]int{}}, vocabulary: vocabularyOf(t.Language), tree: t,
		defined: map[Node]bool{}, bound: map[Node]bool{}, commentAt: map[int]int{}, decoratorAt: map[int]int{},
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
		if !r.defined[n] {
			r.References = append(r.References, r.reference(n, at))
		}
		return
	case n.IsComment():
		r.noteLines(r.commentAt, n)
		return
	case r.decorators.has(n):
		if n.siblingAfter().StartLine() > n.EndLine() || n.Parent().EndByte() == n.EndByte() {
			r.noteLines(r.decoratorAt, n)
		}
		at.inFunction = true // Its arguments define nothing.
	case at.inImport, r.bound[n]:
	case r.isImport(n):
		r.Imports = append(r.Imports, n.Text())
		at.inImport = true
	case r.namespaces.has(n):
		r.Namespaces = append(r.Namespaces, cmp.Or(n.Field("name"), n.Child(0)).Text())
	case r.extensions.has(n):
		at.owner, at.isMember = declaredBy(n).name.Text(), true
	default:
		at = r.define(n, at)
	}
	for child := range n.children() {
		r.visit(child, at)
	}
}

// noteLines records a node's lines if nothing is before it on the first.
func (r *symbolReader) noteLines(firstByLast map[int]int, n Node) {
	if before := strings.TrimRight(
		r.tree.Source[:n.StartByte()],
		" \t\ufeff",
	); before == "" ||
		before[len(before)-1] == '\n' {
		firstByLast[n.EndLine()] = n.StartLine()
	}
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
