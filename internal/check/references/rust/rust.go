// Package rust describes Rust to package symbols.
//
// A field's key is its name after a dot, since a method may have the same name.
package rust

import (
	"path"
	"regexp"
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// constructor stands for the literal of a struct, and for the call that makes a tuple struct or a variant.
const constructor = "{}"

// traitMethods lists the methods that a type may have from the standard traits, with no declaration of its own.
const traitMethods = "clone default from into try_from try_into to_string to_owned from_str fmt eq ne cmp " +
	"partial_cmp hash borrow borrow_mut as_ref as_mut into_iter drop min max parse serialize deserialize"

// Language returns the description.
func Language() *symbols.Language {
	return &symbols.Language{
		Extensions: []string{"rs"}, Constructor: constructor, Namespaces: true, Read: read,
		ModuleWords: moduleWords, Supplies: supplies,
		Rules: func(r *symbols.Resolver) symbols.Rules { return &rules{Resolver: r} },
	}
}

func moduleWords(name string) []string {
	switch stem := strings.TrimSuffix(path.Base(name), ".rs"); stem {
	case "mod":
		return []string{path.Base(path.Dir(name))}
	case "lib", "main":
		return []string{strings.ReplaceAll(path.Base(path.Dir(path.Dir(name))), "-", "_"), "crate"}
	default:
		return []string{stem, path.Base(path.Dir(name))}
	}
}

// supplies allows for an impl block in another file, and for a macro, which is exported from its crate's root.
func supplies(owner symbols.Kind, _, name string) *regexp.Regexp {
	if owner == symbols.Class {
		return regexp.MustCompile(`\b(fn|const|type) ` + name + `\b`)
	}
	return regexp.MustCompile(`macro_rules!\s*` + name + `\b`)
}

// A reader walks one file. A "let" starts a new scope, since it may hide an earlier variable of the same name.
type reader struct {
	*symbols.File
	// items is where functions and types are declared. It is the scope itself, or the block that holds it.
	scope, items *symbols.Symbol
	// modules holds the file's module, and those within it that lead to the current one.
	modules []*symbols.Symbol
	// attributes are those in front of the current item.
	attributes []string
	// impls are read after everything else, when the types that they add to are known.
	impls []func()
	// hasChildren is true if other files hold modules of this one, which can use its private items.
	hasChildren bool
}

var childModule = regexp.MustCompile(`\bmod \w+;`)

func read(f *symbols.File, root syntax.Node) {
	r := &reader{File: f, scope: f.Top, items: f.Top, modules: []*symbols.Symbol{f.Top}}
	r.hasChildren = childModule.MatchString(root.Text())
	r.list(root)
	for _, impl := range r.impls {
		impl()
	}
}

func (r *reader) visitAll(nodes ...syntax.Node) {
	for _, n := range nodes {
		r.visit(n)
	}
}

// nest starts a scope, and returns the function that ends it.
func (r *reader) nest() func() {
	scope, items := r.scope, r.items
	r.scope = scope.Nest()
	r.items = r.scope
	return func() { r.scope, r.items = scope, items }
}

// visit records what a node declares and uses, and returns the expression that it is, if any.
func (r *reader) visit(n syntax.Node) *symbols.Expr {
	switch n.Kind() {
	case "identifier", "type_identifier", "self", "super", "crate", "scoped_identifier", "scoped_type_identifier":
		return r.path(n)
	case "generic_type", "generic_type_with_turbofish", "generic_function":
		r.visit(n.Field("type_arguments"))
		return r.visit(symbols.First(n))
	case "reference_type":
		return r.visit(n.Field("type"))
	case "dynamic_type", "abstract_type":
		return r.visit(n.Field("trait"))
	case "reference_expression":
		return r.visit(n.Field("value"))
	case "field_expression":
		return r.field(n)
	case "call_expression":
		return r.call(n)
	case "struct_expression":
		return r.literal(n)
	case "macro_invocation":
		r.macro(n.Field("macro").Text(), symbols.OfKind(n, "token_tree"))
	case "block":
		defer r.nest()()
		r.list(n)
	case "if_expression", "while_expression", "for_expression", "match_arm", "closure_expression":
		r.branch(n)
	case "let_declaration", "let_condition", "parameter":
		r.let(n)
	case "type_binding":
		r.visit(n.Field("type"))
	case "attribute_item", "inner_attribute_item", "lifetime", "label", "visibility_modifier", "macro_definition":
	default:
		if !r.item(n) {
			r.visitAll(n.Children()...)
		}
	}
	return nil
}

func (r *reader) path(n syntax.Node) *symbols.Expr {
	quietly := func(specifier string) *symbols.Expr {
		return r.Quietly(func() *symbols.Expr { return r.Import(specifier, n) })
	}
	switch depth := len(r.modules) - 1; n.Kind() {
	case "crate":
		return quietly("crate")
	case "super":
		if depth > 0 {
			return symbols.Is(r.modules[depth-1])
		}
		return quietly("super")
	case "self":
		if strings.Contains(n.Parent().Kind(), "scoped") || n.Parent().Kind() == "use_wildcard" {
			return symbols.Is(r.modules[depth])
		}
	case "scoped_identifier", "scoped_type_identifier":
		if n.Field("name").Kind() == "super" {
			return r.ancestor(n)
		}
		return r.member(r.visit(n.Field("path")), n.Field("name"))
	}
	return r.Lookup(r.scope, n)
}

// ancestor reads a path such as super::super.
func (r *reader) ancestor(n syntax.Node) *symbols.Expr {
	up, depth := strings.Count(n.Text(), "super"), len(r.modules)-1
	if up <= depth {
		return symbols.Is(r.modules[depth-up])
	}
	return r.Quietly(func() *symbols.Expr { return r.Import(strings.Repeat("super", up-depth), n) })
}

func (r *reader) member(of *symbols.Expr, name syntax.Node) *symbols.Expr {
	// A module's name is in lower case, and a type's is not.
	isOfType := of != nil && (strings.ToLower(of.Name) != of.Name || !strings.Contains(name.Parent().Kind(), "scoped"))
	if isOfType && symbols.Among(traitMethods, name.Text()) {
		return r.Quietly(func() *symbols.Expr { return r.Member(of, name) })
	}
	return r.Member(of, name)
}

func (r *reader) field(n syntax.Node) *symbols.Expr {
	object, name := r.visit(n.Field("value")), n.Field("field")
	if n.FieldName() == "function" {
		return r.member(object, name)
	}
	return r.Member(object, name).Keyed("." + name.Text())
}

func (r *reader) call(n syntax.Node) *symbols.Expr {
	callee, arguments := r.visit(n.Field("function")), n.Field("arguments")
	if r.visit(arguments); symbols.Has(arguments, "attribute_item") {
		return nil
	}
	return r.Call(callee, symbols.Call{Positional: len(symbols.Parts(arguments))}, arguments)
}

func (r *reader) literal(n syntax.Node) *symbols.Expr {
	class := r.visit(n.Field("name"))
	var call symbols.Call
	for _, field := range symbols.Parts(n.Field("body")) {
		name := field.Field("field")
		switch r.visit(field); {
		case field.Kind() == "shorthand_field_initializer":
			call.Names = append(call.Names, symbols.OfKind(field, "identifier").Text())
		case name.Kind() == "field_identifier":
			call.Names = append(call.Names, name.Text())
		case name.IsZero():
			call.Spread = true
		default:
			return nil
		}
	}
	return r.Call(class, call, n.Field("body"))
}
