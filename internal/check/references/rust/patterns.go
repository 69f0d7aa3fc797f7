package rust

import (
	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// branch reads an expression in which patterns declare variables for one part.
func (r *reader) branch(n syntax.Node) {
	if n.Kind() == "for_expression" {
		r.visit(n.Field("value"))
	}
	end := r.nest()
	r.bind(n.Field("pattern"), nil)
	for _, parameter := range symbols.Parts(n.Field("parameters")) {
		if parameter.Kind() == "parameter" {
			r.let(parameter)
		} else {
			r.bind(parameter, nil)
		}
	}
	r.visitAll(n.Field("condition"), n.Field("consequence"), n.Field("return_type"), n.Field("body"))
	if n.Kind() == "match_arm" {
		r.visit(n.Field("value"))
	}
	end()
	r.visit(n.Field("alternative"))
}

// let reads anything that has a pattern, and a type or a value or both.
func (r *reader) let(n syntax.Node) {
	value := r.visit(n.Field("value"))
	if t := n.Field("type"); !t.IsZero() {
		value = symbols.Instance(r.visit(t))
	}
	r.visit(n.Field("alternative"))
	r.scope = r.scope.Nest()
	r.bind(n.Field("pattern"), value)
}

// bind declares the variables of a pattern. The value is that of the whole pattern.
func (r *reader) bind(pattern syntax.Node, value *symbols.Expr) {
	switch pattern.Kind() {
	case "identifier", "shorthand_field_identifier", "self":
		r.scope.Add(pattern.Text(), r.Alias(pattern, value))
		return
	case "scoped_identifier", "generic_pattern":
		r.visit(pattern)
		return
	}
	var class *symbols.Expr
	for _, part := range symbols.Parts(pattern) {
		switch name := part.Field("name"); {
		case part.FieldName() == "type":
			class = r.visit(part)
		case part.FieldName() == "condition":
			r.visit(part)
		case part.Kind() == "field_pattern":
			r.Member(class, name).Keyed("." + name.Text())
			fallthrough
		default:
			r.bind(part, nil)
		}
	}
}
