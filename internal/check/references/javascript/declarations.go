package javascript

import (
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// declaration reads a node that declares names, and returns false for any other.
func (r reader) declaration(n syntax.Node) bool {
	switch name := n.Field("name"); n.Kind() {
	case "import_statement":
		r.importStatement(n)
	case "export_statement":
		r.exportStatement(n)
	case "variable_declarator":
		r.variable(n)
	case "function_declaration", "generator_function_declaration", "function_signature":
		r.scope.Add(name.Text(), r.readFunction(n, name, nil))
	case "function_expression", "generator_function", "arrow_function", "method_definition", "function_type",
		"constructor_type", "method_signature", "call_signature", "construct_signature":
		r.readFunction(n, name, nil)
	case "class_declaration", "abstract_class_declaration", "interface_declaration", "type_alias_declaration",
		"enum_declaration":
		r.scope.Add(name.Text(), r.readClass(n))
	case "class":
		r.readClass(n)
	case "for_in_statement", "catch_clause":
		inner := r.nested()
		if symbols.Has(n, "var") {
			r.bind(r.function, n.Field("left"), nil)
		}
		inner.bind(inner.scope, n.Field("left"), nil)
		inner.bind(inner.scope, n.Field("parameter"), nil)
		inner.visitAll(n.Field("right"), n.Field("body"))
	case "type_parameter", "infer_type", "mapped_type_clause", "import_alias", "required_parameter", "optional_parameter":
		r.scope.Add(symbols.First(n).Text(), &symbols.Symbol{})
		r.visitAll(n.Children()...)
	case "internal_module", "module":
		r.scope.Add(strings.Split(name.Text(), ".")[0], r.Alias(name, nil))
	case "ambient_declaration":
		// What is declared here is defined elsewhere, and stays so if the declaration goes.
		for _, name := range declaredNames(symbols.First(n)) {
			r.scope.Add(name.Text(), &symbols.Symbol{Name: name.Text()})
		}
	default:
		return false
	}
	return true
}

func (r reader) variable(n syntax.Node) {
	name, initial, annotation := n.Field("name"), n.Field("value"), n.Field("type")
	scope, isConstant := r.scope, symbols.Has(n.Parent(), "const")
	if n.Parent().Kind() == "variable_declaration" {
		scope = r.function
	}
	if isConstant && annotation.IsZero() && name.Kind() == "identifier" &&
		symbols.Among("arrow_function function_expression", initial.Kind()) {
		scope.Add(name.Text(), r.readFunction(initial, name, nil))
		return
	}
	value := r.visit(initial)
	if !annotation.IsZero() {
		value = r.annotated(annotation)
	} else if !isConstant && initial.Field("function").Text() != "require" {
		value = nil
	}
	r.bind(scope, name, value)
}

// bind declares the names in a pattern, which takes a value apart.
func (r reader) bind(scope *symbols.Symbol, pattern syntax.Node, value *symbols.Expr) {
	switch pattern.Kind() {
	case "identifier":
		scope.Add(pattern.Text(), r.Alias(pattern, value))
	case "shorthand_property_identifier_pattern":
		scope.Add(pattern.Text(), r.Alias(pattern, r.Member(value, pattern)))
	case "object_pattern":
		for _, part := range symbols.Parts(pattern) {
			r.bind(scope, part, value)
		}
	case "pair_pattern":
		key := pattern.Field("key")
		if key.Kind() != "property_identifier" || pattern.Field("value").Kind() == "assignment_pattern" {
			value = nil
		}
		r.bind(scope, pattern.Field("value"), r.Member(value, key))
	case "assignment_pattern", "object_assignment_pattern":
		r.bind(scope, pattern.Field("left"), nil)
		r.visit(pattern.Field("right"))
	case "array_pattern", "rest_pattern":
		for _, part := range symbols.Parts(pattern) {
			r.bind(scope, part, nil)
		}
	}
}

// annotated returns a value of the type that an annotation names, with or without null and undefined.
func (r reader) annotated(n syntax.Node) *symbols.Expr {
	switch parts := symbols.Parts(n); {
	case n.Kind() == "type_annotation" && len(parts) == 1,
		n.Kind() == "union_type" && len(parts) == 2 && symbols.Among("null undefined", parts[1].Text()):
		return r.annotated(parts[0])
	default:
		return symbols.Instance(r.visit(n))
	}
}

// readFunction reads anything that has parameters. If it is a method, this is what "this" means in it.
func (r reader) readFunction(n, name syntax.Node, this *symbols.Expr) *symbols.Symbol {
	s := r.Symbol(symbols.Function, name, n.Field("parameters"))
	if r = r.nested(); n.Kind() != "arrow_function" {
		r.this = this
	}
	r.function = r.scope
	if own := n.Field("name"); own.Kind() == "identifier" && !strings.HasSuffix(n.Kind(), "_declaration") {
		r.bind(r.scope, own, nil)
	}
	r.visit(n.Field("type_parameters"))
	signature := &symbols.Signature{}
	parameters := symbols.Parts(n.Field("parameters"))
	if only := n.Field("parameter"); !only.IsZero() {
		parameters = []syntax.Node{only}
	}
	for _, p := range parameters {
		r.parameter(p, signature)
	}
	if result := r.annotated(n.Field("return_type")); r.typed {
		s.Signature, s.Target = signature, result
	}
	if body := n.Field("body").Text(); !strings.Contains(body, "super.") && !symbols.Has(n, "override_modifier") {
		s.Body = body
	}
	r.visit(n.Field("body"))
	return s
}

func (r reader) parameter(p syntax.Node, signature *symbols.Signature) {
	pattern, annotation := p, p.Field("type")
	if strings.HasSuffix(p.Kind(), "_parameter") {
		pattern = p.Field("pattern")
		r.visit(p.Field("value"))
	}
	value := r.annotated(annotation)
	r.bind(r.scope, pattern, value)
	if r.class != nil && (symbols.Has(p, "accessibility_modifier") || symbols.Has(p, "readonly")) {
		r.class.Add(pattern.Text(), r.Alias(pattern, value))
	}
	switch pattern.Kind() {
	case "this":
	case "rest_pattern":
		signature.Rest = true
	default:
		signature.Parameters = append(signature.Parameters, symbols.Parameter{
			Optional: p.Kind() == "optional_parameter" || !p.Field("value").IsZero() || mayBeVoid(p),
		})
	}
}

// mayBeVoid reports whether a parameter's type can be void, for which a call need give no argument.
func mayBeVoid(p syntax.Node) bool {
	text := symbols.First(p.Field("type")).Text()
	for member := range strings.SplitSeq(text, "|") {
		if strings.TrimSpace(member) == "void" {
			return true
		}
	}
	// The type may be a parameter of the class, which is four nodes up.
	for _, t := range p.Parent().Parent().Parent().Parent().Field("type_parameters").Children() {
		if t.Field("name").Text() == text {
			return true
		}
	}
	return false
}
