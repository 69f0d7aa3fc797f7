package javascript

import (
	"cmp"
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

func (r reader) importStatement(n syntax.Node) {
	clause := symbols.First(n)
	from := cmp.Or(n.Field("source"), clause.Field("source"))
	specifier, _ := stringOf(from)
	module := r.Import(specifier, from)
	bind := func(name syntax.Node, value *symbols.Expr) {
		s := r.scope.Add(name.Text(), r.Alias(name, value))
		if !strings.HasPrefix(specifier, ".") {
			s.Path = "" // Many packages also offer their exports as globals, so the loss of this line shows nothing.
		}
	}
	clause.Walk(func(part syntax.Node) bool {
		switch name := part.Field("name"); part.Kind() {
		case "import_specifier":
			bind(cmp.Or(part.Field("alias"), name), r.MemberNamed(module, strings.Trim(name.Text(), `"'`), name))
		case "namespace_import", "import_require_clause":
			if bind(symbols.First(part), module); !r.typed {
				r.scope.Members[symbols.First(part).Text()][0].Target = symbols.Loosely(module)
			}
		case "identifier":
			bind(part, r.MemberNamed(module, "default", part))
		default:
			return true
		}
		return false
	})
}

func (r reader) exportStatement(n syntax.Node) {
	export := func(name string, at syntax.Node, value *symbols.Expr) {
		s := r.Alias(at, value)
		s.Name, s.Line = strings.Trim(name, `"'`), at.StartLine()
		r.Exports.Add(s.Name, s)
	}
	var module *symbols.Expr
	if specifier, ok := stringOf(n.Field("source")); ok {
		module = r.Import(specifier, n.Field("source"))
	}
	declaration, keyword := n.Field("declaration"), symbols.OfKind(n, "default")
	r.visit(declaration)
	switch names := declaredNames(declaration); {
	case !keyword.IsZero() && len(names) == 0:
		export("default", keyword, r.visit(n.Field("value")))
	case !keyword.IsZero():
		export("default", keyword, r.Lookup(r.scope, names[0]))
	case !declaration.IsZero():
		for _, name := range names {
			export(name.Text(), name, r.Lookup(r.scope, name))
		}
	case symbols.Has(n, "namespace_export"):
		name := symbols.OfKind(n, "namespace_export")
		export(cmp.Or(symbols.First(name).Text(), "default"), name, module)
	case symbols.Has(n, "*"):
		r.Exports.Bases = append(r.Exports.Bases, module)
	case !symbols.Has(n, "export_clause"):
		r.Exports.Open = true // As with "export = value".
	}
	for _, item := range symbols.Parts(symbols.OfKind(n, "export_clause")) {
		name := item.Field("name")
		alias, value := cmp.Or(item.Field("alias"), name), r.MemberNamed(module, strings.Trim(name.Text(), `"'`), name)
		if module == nil {
			value = r.Lookup(r.scope, name)
		}
		export(alias.Text(), alias, value)
	}
}

// declaredNames returns the names that a declaration declares.
func declaredNames(n syntax.Node) (names []syntax.Node) {
	switch n.Kind() {
	case "identifier", "type_identifier", "shorthand_property_identifier_pattern":
		return []syntax.Node{n}
	case "lexical_declaration", "variable_declaration", "object_pattern", "array_pattern", "rest_pattern",
		"ambient_declaration":
		for _, part := range symbols.Parts(n) {
			names = append(names, declaredNames(part)...)
		}
		return names
	case "pair_pattern":
		return declaredNames(n.Field("value"))
	case "", "statement_block":
		return nil
	default:
		return declaredNames(cmp.Or(n.Field("name"), symbols.First(n)))
	}
}

// markCommon notes that the file is a CommonJS module, which other code can add to and which is its own default.
func (r reader) markCommon() {
	if r.Exports.Partial = true; len(r.Exports.Members["default"]) == 0 {
		r.Exports.Add("default", &symbols.Symbol{Name: "default"})
	}
}

// commonExports reads the value that is given to module.exports.
func (r reader) commonExports(n syntax.Node) {
	r.markCommon()
	if n.Kind() != "object" {
		r.Exports.Open = true
		r.visit(n)
		return
	}
	for _, property := range symbols.Parts(n) {
		name := cmp.Or(property.Field("key"), property.Field("name"), property)
		s := r.Alias(name, r.visit(cmp.Or(property.Field("value"), property)))
		s.Name = strings.Trim(s.Name, `"'`)
		r.Exports.Add(s.Name, s)
		r.Exports.Open = r.Exports.Open || symbols.Among("spread_element computed_property_name", name.Kind())
	}
}
