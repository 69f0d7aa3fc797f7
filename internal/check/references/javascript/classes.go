package javascript

import (
	"cmp"
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// readClass reads a class, an interface, an enum or a type's alias.
func (r reader) readClass(n syntax.Node) *symbols.Symbol {
	name, body := n.Field("name"), cmp.Or(n.Field("body"), n.Field("value"))
	class := r.Symbol(symbols.Class, name, name)
	class.Partial = true // A check of its type can narrow a value to a subtype, and declarations can merge.
	r = r.nested()
	if n.Kind() == "class" && !name.IsZero() {
		r.scope.Add(name.Text(), class)
	}
	r.visit(n.Field("type_parameters"))
	r.visitAll(n.Fields("decorator")...)
	if !symbols.Among("class_body interface_body enum_body object_type", body.Kind()) {
		r.visit(body)
		return r.Alias(name, nil)
	}
	for _, clause := range append(symbols.Parts(symbols.OfKind(n, "class_heritage")),
		symbols.OfKind(n, "extends_type_clause").Fields("type")...) {
		switch clause.Kind() {
		case "implements_clause":
			r.visit(clause)
		case "extends_clause":
			class.Bases = append(class.Bases, r.visit(clause.Field("value")))
		default:
			class.Bases = append(class.Bases, r.visit(clause))
		}
	}
	class.Open = !r.typed && (strings.Contains(body.Text(), "(this,") || strings.Contains(body.Text(), "this["))
	r.class = class
	for _, member := range body.Children() {
		r.classMember(member)
	}
	return class
}

func (r reader) classMember(n syntax.Node) {
	name := cmp.Or(n.Field("name"), n.Field("property"))
	r.this = symbols.Instance(symbols.Is(r.class))
	if symbols.Has(n, "static") {
		r.this = symbols.Loosely(symbols.Is(r.class))
	}
	var member *symbols.Symbol
	switch n.Kind() {
	case "method_definition", "method_signature", "abstract_method_signature":
		if member = r.readFunction(n, name, r.this); symbols.Has(n, "get") || symbols.Has(n, "set") {
			member = r.Alias(name, member.Target)
		}
	case "public_field_definition", "field_definition", "property_signature", "enum_assignment":
		value := r.visit(n.Field("value"))
		if annotation := n.Field("type"); !annotation.IsZero() {
			value = r.annotated(annotation)
		}
		member = r.Alias(name, value)
	case "property_identifier", "string":
		member = r.Alias(n, nil)
	case "index_signature", "call_signature", "construct_signature":
		r.class.Open = true
		fallthrough
	default:
		r.visit(n)
		return
	}
	member.Name = strings.Trim(member.Name, `"'`)
	member.Private = symbols.OfKind(n, "accessibility_modifier").Text() == "private" || strings.HasPrefix(member.Name, "#")
	r.class.Add(member.Name, member)
}

// assignment reads one that sets a property of this, or an export of a CommonJS module.
func (r reader) assignment(n syntax.Node) {
	target, source := n.Field("left"), n.Field("right")
	object, name := target.Field("object"), target.Field("property")
	if target.Text() == "module.exports" {
		r.commonExports(source)
		return
	}
	switch value := r.visit(source); {
	case name.IsZero():
		r.visit(target)
	case symbols.Among("exports module.exports", object.Text()):
		r.markCommon()
		r.Exports.Add(name.Text(), r.Alias(name, value))
	case r.typed:
		r.visit(target)
	case object.Kind() == "this" && r.class != nil && r.this != nil:
		r.class.Add(name.Text(), r.Alias(name, value))
	default:
		r.visit(object)
	}
}
