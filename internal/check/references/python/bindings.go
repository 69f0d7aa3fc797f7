package python

import (
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// binding reads a node that binds names, and returns false for any other.
func (r reader) binding(n syntax.Node) bool {
	switch n.Kind() {
	case "assignment":
		value := r.visit(n.Field("right"))
		if annotation := n.Field("type"); !annotation.IsZero() {
			value = r.annotated(annotation)
		}
		r.bind(n.Field("left"), value)
	case "augmented_assignment", "for_statement", "for_in_clause", "type_alias_statement", "named_expression":
		r.bind(symbols.First(n), nil)
		r.visitAll(n.Children()[1:]...)
	case "as_pattern_target":
		r.bind(n, nil)
	case "case_pattern":
		r.bindEveryName(n)
	case "global_statement", "nonlocal_statement":
		for _, name := range symbols.Parts(n) {
			for scope := r.scope; scope != nil; scope = scope.Outer {
				scope.Add(name.Text(), r.Alias(name, nil))
			}
		}
	default:
		return false
	}
	return true
}

// bind reads the target of an assignment.
func (r reader) bind(target syntax.Node, value *symbols.Expr) {
	switch target.Kind() {
	case "identifier":
		r.define(r.Alias(target, value))
	case "attribute":
		r.visit(target.Field("object"))
		if name := target.Field("attribute"); r.class != nil && target.Field("object").Text() == r.self {
			r.class.Add(name.Text(), r.Alias(name, value))
		}
	case "subscript":
		r.visit(target)
	default:
		for _, part := range symbols.Parts(target) {
			r.bind(part, nil)
		}
	}
}

// bindEveryName binds the names in a pattern, or in a list of type parameters.
func (r reader) bindEveryName(n syntax.Node) {
	n.Walk(func(name syntax.Node) bool {
		if name.Kind() == "identifier" && name.Parent().Parent().Kind() != "class_pattern" {
			r.define(r.Alias(name, nil))
		}
		return true
	})
}

// annotated returns a value of the class that an annotation names, with or without None.
func (r reader) annotated(n syntax.Node) *symbols.Expr {
	parts := symbols.Parts(n)
	switch kind := n.Kind(); {
	case kind == "type" && len(parts) == 1:
		return r.annotated(parts[0])
	case (kind == "binary_operator" || kind == "union_type") && len(parts) == 2 && parts[1].Text() == "None":
		return r.annotated(parts[0])
	case kind == "generic_type" && len(parts) == 2 && parts[0].Text() == "Optional":
		return r.annotated(symbols.First(parts[1]))
	default:
		return symbols.Instance(r.visit(n))
	}
}

func (r reader) imports(n syntax.Node) {
	var module *symbols.Expr
	if from := n.Field("module_name"); !from.IsZero() {
		module = r.Import(dotted(from), from)
	}
	if symbols.Has(n, "wildcard_import") {
		r.scope.Bases = append(r.scope.Bases, module)
	}
	for _, imported := range n.Fields("name") {
		name, alias := imported, imported.Field("alias")
		if !alias.IsZero() {
			name = imported.Field("name")
		}
		var value *symbols.Expr
		if module != nil {
			value = r.special(name, func() *symbols.Expr { return r.Member(module, name) })
		} else {
			value = r.Import(dotted(name), name)
		}
		if alias.IsZero() {
			// "import a.b" binds a.
			if alias = symbols.First(name); module == nil {
				value = r.Quietly(func() *symbols.Expr { return r.Import(alias.Text(), alias) })
			}
		}
		r.define(r.Alias(alias, value))
	}
}

func dotted(n syntax.Node) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(n.Text(), `\`, "")), "")
}
