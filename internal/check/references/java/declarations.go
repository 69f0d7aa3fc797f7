package java

import (
	"slices"
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// declaration reads a node that declares names, and returns false for any other.
func (r *reader) declaration(n syntax.Node) bool {
	switch n.Kind() {
	case "package_declaration":
		if parts := symbols.Parts(n); len(parts) > 0 {
			r.Package = parts[len(parts)-1].Text()
		}
	case "import_declaration":
		r.importDeclaration(n)
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration",
		"annotation_type_declaration":
		r.classDeclaration(n)
	case "method_declaration", "constructor_declaration", "annotation_type_element_declaration":
		r.method(n)
	case "compact_constructor_declaration":
		r.visit(n.Field("body"))
	case "field_declaration", "constant_declaration", "local_variable_declaration":
		r.variables(n)
	case "enum_constant":
		r.enumConstant(n)
	case "formal_parameter", "resource":
		r.local(n.Field("name"), r.typed(n, n, r.visit(n.Field("value"))))
	case "catch_formal_parameter", "spread_parameter", "instanceof_expression", "type_pattern", "record_pattern_component",
		"variable_declarator":
		// How far a pattern's variable reaches depends on the flow of control, so its type is left unknown.
		parts := symbols.Parts(n)
		for i, part := range parts {
			if part.FieldName() == "name" || i == len(parts)-1 && i > 0 && part.Kind() == "identifier" {
				r.local(part, nil)
			} else {
				r.visit(part)
			}
		}
	default:
		return false
	}
	return true
}

func (r *reader) importDeclaration(n syntax.Node) {
	name := symbols.First(n)
	parts := strings.Split(strings.Join(strings.Fields(name.Text()), ""), ".")
	class := slices.IndexFunc(parts, func(part string) bool { return strings.ToLower(part) != part })
	isWildcard := symbols.Has(n, "asterisk")
	if class < 0 && isWildcard && !symbols.Has(n, "static") {
		r.Import(name.Text()+".*", name)
		r.Wildcards = append(r.Wildcards, name.Text())
		return
	}
	if class < 0 {
		class = len(parts) - 1
	}
	imported := r.Import(strings.Join(parts[:class+1], "."), name)
	var owner *symbols.Expr
	for _, part := range parts[class+1:] {
		owner, imported = imported, r.MemberNamed(imported, part, name)
	}
	if isWildcard {
		r.Top.Bases = append(r.Top.Bases, imported)
		return
	}
	last := name.Field("name")
	r.Top.Add(last.Text(), r.Alias(last, imported)).Private = true
	if symbols.Has(n, "static") && owner != nil {
		imported.OrKey = last.Text() + "()"
		method := r.Quietly(func() *symbols.Expr { return r.Member(owner, last).Keyed(imported.OrKey) })
		r.Top.Add(imported.OrKey, r.Alias(last, method)).Private = true
	}
}

func hasModifier(n syntax.Node, modifier string) bool {
	return slices.ContainsFunc(symbols.OfKind(n, "modifiers").AllChildren(), func(m syntax.Node) bool {
		return m.Text() == modifier
	})
}

// typed returns the value of a variable, from the type in its declaration or else from its initial value.
func (r *reader) typed(declaration, declarator syntax.Node, initial *symbols.Expr) *symbols.Expr {
	switch t := declaration.Field("type"); {
	case t.Text() == "var":
		return initial
	case !declarator.Field("dimensions").IsZero():
		r.visit(t)
		return nil
	default:
		return symbols.Instance(r.visit(t))
	}
}

func (r *reader) variables(n syntax.Node) {
	r.visit(symbols.OfKind(n, "modifiers"))
	for _, declarator := range n.Fields("declarator") {
		name, value := declarator.Field("name"), r.typed(n, declarator, r.visit(declarator.Field("value")))
		if n.Kind() == "local_variable_declaration" || r.class == nil {
			r.local(name, value)
		} else {
			r.class.Add(name.Text(), r.Alias(name, value)).Private = hasModifier(n, "private")
		}
	}
}

// typeParameters starts a scope with a declaration's type parameters.
func (r *reader) typeParameters(n syntax.Node) {
	r.scope = r.scope.Nest()
	for _, parameter := range n.Field("type_parameters").Children() {
		r.scope.Add(symbols.OfKind(parameter, "type_identifier").Text(), &symbols.Symbol{})
		r.visit(symbols.OfKind(parameter, "type_bound"))
	}
}

func signatureOf(parameters syntax.Node) *symbols.Signature {
	signature := &symbols.Signature{Rest: symbols.Has(parameters, "spread_parameter")}
	for _, p := range parameters.Children() {
		if p.Kind() == "formal_parameter" {
			signature.Parameters = append(signature.Parameters, symbols.Parameter{})
		}
	}
	return signature
}

func (r *reader) method(n syntax.Node) {
	defer func(outer *symbols.Symbol) { r.scope = outer }(r.scope)
	name, parameters := n.Field("name"), n.Field("parameters")
	s, key := r.Symbol(symbols.Function, name, parameters), name.Text()+"()"
	if n.Kind() == "constructor_declaration" {
		key = constructor
	}
	r.typeParameters(n)
	s.Signature, s.Target, s.Private = signatureOf(parameters), r.typed(n, n, nil), hasModifier(n, "private")
	if r.class == nil {
		r.Top.Add(key, s)
	} else {
		r.class.Add(key, s)
	}
	if body := n.Field("body").Text(); !strings.Contains(body, "super.") && !hasModifier(n, "@Override") {
		s.Body = body
	}
	// In a record, the annotation may also mark the accessor of a component.
	if hasModifier(n, "@Override") && n.Parent().Parent().Kind() != "record_declaration" {
		count := len(s.Signature.Parameters)
		if s.Signature.Rest {
			count++
		}
		r.Call(r.Member(r.super(), name).Keyed(key), symbols.Call{Positional: count, Override: true}, name)
	}
	r.visitAll(symbols.OfKind(n, "modifiers"), parameters, symbols.OfKind(n, "throws"), n.Field("body"))
}
