package rust

import (
	"cmp"
	"strconv"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// plainTraits lists the standard traits that give a type no methods but those in traitMethods, or in the impl itself.
const plainTraits = "" +
	"Display Debug Default Clone Copy From Into TryFrom FromStr Drop PartialEq Eq PartialOrd Ord Hash " +
	"AsRef Borrow Error Send Sync IntoIterator FromIterator Index IndexMut Add Sub Mul Serialize Deserialize"

// class reads a struct, an enum, one of its variants, or a trait.
func (r *reader) class(n syntax.Node) *symbols.Symbol {
	class, body := r.Symbol(symbols.Class, n.Field("name"), n.Field("name")), n.Field("body")
	class.Partial = true // Other files, traits and macros can add methods.
	altered := r.hasMacroAttribute() && !r.hasAttribute("derive(")
	class.Open = altered || r.hasAttribute("Deref")
	defer r.nest()()
	if n.Kind() != "enum_variant" {
		r.scope.Add("Self", &symbols.Symbol{Kind: symbols.Alias, Target: symbols.Is(class)})
	}
	r.visitAll(n.Field("type_parameters"), n.Field("bounds"))
	switch body.Kind() {
	case "enum_variant_list":
		r.each(body, func(variant syntax.Node) { class.Add(variant.Field("name").Text(), r.class(variant)) })
	case "declaration_list":
		for _, bound := range symbols.Parts(n.Field("bounds")) {
			if bound.Kind() != "lifetime" && !symbols.Among(plainTraits+" Sized", lastName(bound)) {
				class.Bases = append(class.Bases, r.visit(bound))
			}
		}
		r.each(body, func(item syntax.Node) { addMember(class, r.associated(item, symbols.Is(class))) })
	case "field_declaration_list", "ordered_field_declaration_list":
		literal := r.Symbol(symbols.Function, n.Field("name"), body)
		if literal.Signature = r.fields(class, body); !altered && n.Kind() != "union_item" {
			class.Add(constructor, literal)
		}
	}
	return class
}

// fields adds a struct's fields, and returns what its literal must give.
func (r *reader) fields(class *symbols.Symbol, list syntax.Node) *symbols.Signature {
	signature := &symbols.Signature{}
	r.each(list, func(field syntax.Node) {
		name := field.Field("name")
		switch {
		case field.Kind() == "visibility_modifier":
		case field.Kind() == "field_declaration":
			class.Add("."+name.Text(), r.Alias(name, symbols.Instance(r.visit(field.Field("type")))))
			signature.Parameters = append(signature.Parameters,
				symbols.Parameter{Name: name.Text(), NameOnly: true, Optional: r.hasAttribute("cfg")})
		default:
			class.Add("."+strconv.Itoa(len(signature.Parameters)), &symbols.Symbol{})
			signature.Parameters = append(signature.Parameters, symbols.Parameter{})
			r.visit(field)
		}
	})
	if list.Kind() != "field_declaration_list" && symbols.Has(list, "attribute_item") {
		return nil
	}
	return signature
}

// associated reads an item of a trait or of an impl block. It returns nil for a macro, which may declare any.
func (r *reader) associated(n syntax.Node, self *symbols.Expr) *symbols.Symbol {
	switch n.Kind() {
	case "function_item", "function_signature_item":
		return r.function(n, self)
	case "const_item", "type_item", "associated_type":
		r.constant(n)
		return r.Alias(n.Field("name"), nil)
	default:
		return nil
	}
}

func addMember(class, member *symbols.Symbol) {
	if member == nil {
		class.Open = true
	} else {
		class.Add(member.Name, member)
	}
}

// impl reads an impl block. Its members are added to the type only if the same module declares that.
func (r *reader) impl(n syntax.Node) {
	module := r.items
	defer r.nest()()
	r.visit(n.Field("type_parameters"))
	self, trait := r.visit(n.Field("type")), r.visit(n.Field("trait"))
	if self == nil || n.Field("type").Kind() == "reference_type" {
		self = nil
		r.scope.Add("Self", &symbols.Symbol{})
	} else {
		r.scope.Add("Self", &symbols.Symbol{Kind: symbols.Alias, Target: self})
	}
	var members []*symbols.Symbol
	r.each(n.Field("body"), func(item syntax.Node) {
		member := r.associated(item, self)
		if members = append(members, member); member == nil || n.Field("trait").IsZero() {
			return
		}
		if declared := r.Member(trait, item.Field("name")); member.Signature != nil {
			r.Call(declared, symbols.Call{Positional: len(member.Signature.Parameters), Override: true}, item.Field("name"))
		}
		member.Kind = symbols.Opaque // Several traits may have a method of this name.
	})
	r.impls = append(r.impls, func() {
		for _, class := range module.Members[lastName(n.Field("type"))] {
			for _, member := range members {
				addMember(class, member)
			}
			if t := n.Field("trait"); !t.IsZero() && !symbols.Among(plainTraits, lastName(t)) && class.Kind == symbols.Class {
				class.Bases = append(class.Bases, trait)
			}
		}
	})
}

// lastName returns the name of a type, without its path and its arguments.
func lastName(t syntax.Node) string {
	t = cmp.Or(t.Field("type"), t)
	return cmp.Or(t.Field("name"), t).Text()
}
