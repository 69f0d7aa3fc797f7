package rust

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// plainAttribute matches the attributes that are known to declare nothing, and to leave a signature as it is.
var plainAttribute = regexp.MustCompile(`^((cfg|allow|expect|warn|deny|doc|inline|cold|must_use|deprecated|test|` +
	`track_caller|non_exhaustive|repr|serde|rustfmt|macro_use|default|error|ignore|should_panic|async_trait)\b|` +
	`derive\(([\s,]|Debug|Clone|Copy|Default|Hash|(Partial)?(Eq|Ord)|(serde::)?(Des|S)erialize|(thiserror::)?Error)*\)$)`)

func (r *reader) hasMacroAttribute() bool {
	return slices.ContainsFunc(r.attributes, func(a string) bool { return !plainAttribute.MatchString(a) })
}

func (r *reader) hasAttribute(part string) bool {
	return slices.ContainsFunc(r.attributes, func(a string) bool { return strings.Contains(a, part) })
}

// each calls read for every item in a node, with r.attributes set.
func (r *reader) each(n syntax.Node, read func(item syntax.Node)) {
	var attributes []string
	for _, item := range symbols.Parts(n) {
		if item.Kind() == "attribute_item" {
			attributes = append(attributes, symbols.First(item).Text())
			continue
		}
		r.attributes, attributes = attributes, nil
		read(item)
	}
}

// list reads the items of a module, or the statements of a block.
func (r *reader) list(n syntax.Node) {
	r.each(n, func(item syntax.Node) {
		r.items.Partial = r.items.Partial || r.hasMacroAttribute()
		switch {
		case item.Kind() == "macro_definition":
			r.define(item, r.Alias(item.Field("name"), nil))
		case r.items.Kind == symbols.Module && isMacroCall(item):
			r.items.Open = true
		default:
			r.visit(item)
		}
	})
}

func isMacroCall(n syntax.Node) bool {
	return n.Kind() == "macro_invocation" || n.Kind() == "expression_statement" && isMacroCall(symbols.First(n))
}

func (r *reader) define(n syntax.Node, s *symbols.Symbol) {
	s.Private = !r.hasChildren && !symbols.Has(n, "visibility_modifier")
	r.items.Add(s.Name, s)
}

// item reads a node that declares names, and returns false for any other.
func (r *reader) item(n syntax.Node) bool {
	switch name := n.Field("name"); n.Kind() {
	case "use_declaration":
		r.use(n, nil, n.Field("argument"), true)
	case "extern_crate_declaration":
		name = cmp.Or(n.Field("alias"), name)
		r.define(n, &symbols.Symbol{Name: name.Text()})
	case "mod_item":
		r.module(n)
	case "function_item", "function_signature_item":
		r.define(n, r.function(n, nil))
	case "struct_item", "union_item", "enum_item", "trait_item":
		r.define(n, r.class(n))
	case "impl_item":
		r.impl(n)
	case "const_item", "static_item", "type_item":
		r.define(n, r.constant(n))
	case "type_parameter", "const_parameter":
		r.scope.Add(name.Text(), &symbols.Symbol{})
		r.visit(n.Field("bounds"))
	default:
		return false
	}
	return true
}

func (r *reader) constant(n syntax.Node) *symbols.Symbol {
	defer r.nest()()
	r.visitAll(n.Field("type_parameters"), n.Field("value"))
	if t := r.visit(n.Field("type")); n.Kind() == "type_item" {
		return r.Alias(n.Field("name"), t)
	}
	return r.Alias(n.Field("name"), nil)
}

// use reads one part of a use declaration, which is below a prefix unless it is at the top.
func (r *reader) use(declaration syntax.Node, prefix *symbols.Expr, n syntax.Node, atTop bool) {
	switch n.Kind() {
	case "use_list":
		for _, part := range symbols.Parts(n) {
			r.use(declaration, prefix, part, atTop)
		}
	case "scoped_use_list":
		r.use(declaration, r.below(prefix, n.Field("path"), atTop), n.Field("list"), false)
	case "use_wildcard":
		r.items.Bases = append(r.items.Bases, r.below(prefix, symbols.First(n), atTop))
	case "use_as_clause":
		r.define(declaration, r.Alias(n.Field("alias"), r.below(prefix, n.Field("path"), atTop)))
	case "self":
		s := r.Alias(n, prefix)
		owner := n.Parent().Parent().Field("path")
		s.Name = cmp.Or(owner.Field("name"), owner).Text()
		r.define(declaration, s)
	default:
		r.define(declaration, r.Alias(cmp.Or(n.Field("name"), n), r.below(prefix, n, atTop)))
	}
}

// below returns a path that starts at a prefix.
func (r *reader) below(prefix *symbols.Expr, n syntax.Node, atTop bool) *symbols.Expr {
	switch {
	case atTop:
		return r.visit(n)
	case n.IsZero(), n.Kind() == "self":
		return prefix
	case strings.Contains(n.Text(), "super"), n.Kind() == "crate":
		return nil
	case n.Kind() == "scoped_identifier":
		return r.Member(r.below(prefix, n.Field("path"), false), n.Field("name"))
	default:
		return r.Member(prefix, n)
	}
}

func (r *reader) module(n syntax.Node) {
	name, body := n.Field("name"), n.Field("body")
	if body.IsZero() {
		var file *symbols.Expr
		if !r.hasAttribute("path") && len(r.modules) == 1 {
			file = r.Import(name.Text(), name).Keyed("mod " + name.Text())
		}
		r.define(n, r.Alias(name, file))
		return
	}
	module := r.Symbol(symbols.Module, name, name)
	r.define(n, module)
	scope, items := r.scope, r.items
	r.scope, r.items, r.modules = module, module, append(r.modules, module)
	r.list(body)
	r.scope, r.items, r.modules = scope, items, r.modules[:len(r.modules)-1]
}

// function reads a function. If it is a method, self is its type.
func (r *reader) function(n syntax.Node, self *symbols.Expr) *symbols.Symbol {
	parameters := n.Field("parameters")
	s, signature := r.Symbol(symbols.Function, n.Field("name"), parameters), &symbols.Signature{}
	if !r.hasMacroAttribute() && !symbols.Has(parameters, "attribute_item") &&
		!symbols.Has(parameters, "variadic_parameter") {
		s.Signature = signature
	}
	defer r.nest()()
	r.visitAll(n.Field("type_parameters"), symbols.OfKind(n, "where_clause"))
	if result := r.visit(n.Field("return_type")); !symbols.Has(symbols.OfKind(n, "function_modifiers"), "async") {
		s.Target = symbols.Instance(result)
	}
	for _, p := range symbols.Parts(parameters) {
		signature.Parameters = append(signature.Parameters, symbols.Parameter{})
		signature.Receiver = signature.Receiver || p.Kind() == "self_parameter" || p.Field("pattern").Kind() == "self"
		if p.Kind() == "self_parameter" {
			r.bind(symbols.OfKind(p, "self"), symbols.Instance(self))
		} else {
			r.visit(p)
		}
	}
	r.visit(n.Field("body"))
	s.Body = n.Field("body").Text()
	return s
}
