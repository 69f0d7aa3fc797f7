// Package java describes Java to package symbols.
//
// A method's key is its name with "()", since a field may have the same name.
package java

import (
	"path"
	"regexp"
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

const constructor = "<init>"

// Language returns the description.
func Language() *symbols.Language {
	return &symbols.Language{
		Extensions: []string{"java"}, Constructor: constructor, Overloads: true, ImportsByName: true, Read: read,
		ModuleWords: func(name string) []string {
			return []string{strings.TrimSuffix(path.Base(name), ".java"), path.Base(path.Dir(name))}
		},
		Rules: newRules,
	}
}

// qualified matches a class's name with its package, which by convention is all in lower case.
var qualified = regexp.MustCompile(`^([a-z_][\w$]*\.){2,}[A-Z][\w$]*$`)

// A reader walks one file. A local variable starts a new scope, since it hides a field only from there on.
type reader struct {
	*symbols.File
	scope, class *symbols.Symbol
	// generated is true if an annotation processor adds members to the file's classes.
	generated bool
}

func read(f *symbols.File, root syntax.Node) {
	r := &reader{File: f, scope: f.Top, generated: strings.Contains(root.Text(), "lombok")}
	r.visitAll(root.Children()...)
}

func (r *reader) visitAll(nodes ...syntax.Node) {
	for _, n := range nodes {
		r.visit(n)
	}
}

// local declares a variable for the rest of the current block.
func (r *reader) local(name syntax.Node, value *symbols.Expr) {
	r.scope = r.scope.Nest()
	r.scope.Add(name.Text(), r.Alias(name, value))
}

// visit records what a node declares and uses, and returns the expression that it is, if any.
func (r *reader) visit(n syntax.Node) *symbols.Expr {
	switch n.Kind() {
	case "identifier", "type_identifier":
		e := r.Lookup(r.scope, n)
		e.RarelyInherited = n.Kind() == "type_identifier" || isClassName(e.Name)
		return e
	case "this":
		return r.this()
	case "super":
		return r.super()
	case "field_access", "scoped_identifier", "scoped_type_identifier":
		return r.access(n)
	case "method_invocation", "method_reference":
		return r.invocation(n)
	case "object_creation_expression", "explicit_constructor_invocation":
		return r.creation(n)
	case "generic_type", "parenthesized_expression", "cast_expression":
		return r.wrapped(n)
	case "block", "constructor_body", "for_statement", "enhanced_for_statement", "try_with_resources_statement",
		"catch_clause", "switch_block", "lambda_expression":
		defer func(outer *symbols.Symbol) { r.scope = outer }(r.scope)
		r.block(n)
	case "element_value_pair":
		r.visit(n.Field("value"))
	case "labeled_statement":
		r.visitAll(n.Children()[1:]...)
	case "switch_label":
		r.visitAll(symbols.OfKind(n, "pattern"), symbols.OfKind(n, "guard")) // A bare name here is an enum's constant.
	case "break_statement", "continue_statement", "module_declaration":
	default:
		if !r.declaration(n) {
			r.visitAll(n.Children()...)
		}
	}
	return nil
}

func isClassName(name string) bool {
	return name != "" && name[0] >= 'A' && name[0] <= 'Z' && strings.ToUpper(name) != name
}

func (r *reader) this() *symbols.Expr {
	if r.class == nil {
		return nil
	}
	return symbols.Instance(symbols.Is(r.class))
}

func (r *reader) super() *symbols.Expr {
	if r.class == nil {
		return nil
	}
	return symbols.Instance(symbols.Is(&symbols.Symbol{Kind: symbols.Class, Path: r.Path, Bases: r.class.Bases}))
}

func (r *reader) access(n syntax.Node) *symbols.Expr {
	parts := symbols.Parts(n)
	if len(parts) == 0 {
		return nil
	}
	name := parts[len(parts)-1]
	if isClassName(name.Text()) && qualified.MatchString(n.Text()) {
		return r.Import(n.Text(), n)
	}
	switch object := r.visit(parts[0]); {
	case len(parts) > 2:
		return nil
	case name.Kind() == "this":
		return symbols.Instance(object)
	default:
		return r.Member(object, name)
	}
}

// wrapped reads a node that stands for its first part.
func (r *reader) wrapped(n syntax.Node) *symbols.Expr {
	first := r.visit(symbols.First(n))
	for _, part := range n.Children() {
		if part != symbols.First(n) {
			r.visit(part)
		}
	}
	switch {
	case n.Kind() != "cast_expression":
		return first
	case len(n.Fields("type")) > 1:
		return nil
	default:
		return symbols.Instance(first)
	}
}

func (r *reader) invocation(n syntax.Node) *symbols.Expr {
	name, object := n.Field("name"), n.Field("object")
	if parts := symbols.Parts(n); n.Kind() == "method_reference" {
		if owner := r.visit(symbols.First(n)); len(parts) > 1 && !symbols.Has(n, "new") {
			name = parts[len(parts)-1]
			r.Member(owner, name).Keyed(name.Text() + "()")
		}
		return nil
	}
	var method *symbols.Expr
	if object.IsZero() {
		method = r.Lookup(r.scope, name)
	} else {
		method = r.Member(r.visit(object), name)
	}
	return r.call(method.Keyed(name.Text()+"()"), n.Field("arguments"))
}

func (r *reader) call(callee *symbols.Expr, arguments syntax.Node) *symbols.Expr {
	r.visit(arguments)
	return r.Call(callee, symbols.Call{Positional: len(symbols.Parts(arguments))}, arguments)
}

func (r *reader) creation(n syntax.Node) *symbols.Expr {
	var class *symbols.Expr
	switch kind := n.Field("constructor").Kind(); {
	case kind == "this" && r.class != nil:
		class = symbols.Is(r.class)
	case kind == "super" && r.class != nil:
		class = r.class.Bases[0]
	case n.Kind() == "object_creation_expression" && !symbols.Has(n, "."):
		class = r.visit(n.Field("type"))
	}
	instance := r.call(class, n.Field("arguments"))
	if body := symbols.OfKind(n, "class_body"); !body.IsZero() {
		r.classBody(&symbols.Symbol{Kind: symbols.Class, Path: r.Path, Bases: []*symbols.Expr{class, object()}}, body)
		return nil
	}
	return instance
}

// block reads a node whose local variables end with it.
func (r *reader) block(n syntax.Node) {
	switch parameters := n.Field("parameters"); {
	case n.Kind() == "enhanced_for_statement":
		r.visit(n.Field("value"))
		r.local(n.Field("name"), r.typed(n, n, nil))
		r.visit(n.Field("body"))
		return
	case parameters.Kind() == "identifier":
		r.local(parameters, nil)
	case parameters.Kind() == "inferred_parameters":
		for _, name := range symbols.Parts(parameters) {
			r.local(name, nil)
		}
	}
	r.visitAll(n.Children()...)
}
