package verify

import (
	"cmp"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
)

// signatureKinds may have parameters with no body in which to use them.
const signatureKinds = "function_type method_elem method_signature function_signature abstract_method_signature " +
	"call_signature construct_signature constructor_type function_signature_item declaration field_declaration " +
	"type_definition delegate_declaration indexer_declaration operator_declaration secondary_constructor setter"

// A binding is one definition of a name.
type binding struct {
	name, declaration, scope syntax.Node
	// from is the offset at which the name comes into scope.
	from int
}

// newBinding returns nil if a name is not being defined.
func (o *occurrences) newBinding(name syntax.Node) *binding {
	at := name
	for among(o.patterns, place(at)) && !namesSomethingElse(at) {
		at = at.Parent()
	}
	b := &binding{name: name, declaration: at.Parent()}
	switch where := place(at); {
	case namesSomethingElse(at):
		return nil
	case among(o.hoisted, where):
		b.scope = o.scopeAround(b.declaration)
	case among(o.ordered, where):
		b.scope, b.from = o.scopeAround(b.declaration), b.declaration.EndByte()
	case among(o.own, where):
		b.scope, b.from = b.declaration, at.EndByte()
	default:
		return nil
	}
	// A function's name is in scope in its own body. A Python class's name is not, as that body runs first.
	if body := b.declaration.Field("body"); b.from > 0 && !body.IsZero() && b.declaration.Kind() != "class_definition" {
		b.from = body.StartByte()
	}
	// The top of a hunk may be the inside of a function.
	if among(o.unordered, b.scope.Kind()) && (o.passage.Whole || b.scope != o.tree.Root) {
		b.from = 0
	}
	return b
}

// namesSomethingElse reports whether a node stands in a place that defines a name, and yet does not.
func namesSomethingElse(n syntax.Node) bool {
	parent := n.Parent()
	switch place(n) {
	case "dotted_name.": // Python's "import a.b" defines a.
		return parent.Child(0) != n
	case "qualified_identifier.", "import.": // Kotlin's import defines its last name.
		return lastChild(parent) != n
	case "import_specifier.name", "namespace_use_clause.":
		return !parent.Field("alias").IsZero()
	case "assignment.left": // Python's "a: int" gives a no value.
		return parent.Field("right").IsZero()
	case "range_clause.left", "receive_statement.left":
		return !slices.ContainsFunc(parent.AllChildren(), func(child syntax.Node) bool { return child.Kind() == ":=" })
	case "for_in_statement.left":
		return parent.Field("kind").IsZero()
	case "property_declaration.", "for_statement.", "parameter.", "class_parameter.": // Kotlin has no fields here.
		return !strings.HasSuffix(n.Kind(), "variable_declaration") && !strings.HasSuffix(parent.Kind(), "parameter") ||
			n.Kind() == "identifier" && slices.IndexFunc(parent.Children(), isIdentifier) != slices.Index(parent.Children(), n)
	}
	return false
}

func isIdentifier(n syntax.Node) bool { return n.Kind() == "identifier" }

// scopeAround returns the scope in which a declaration defines its name.
func (o *occurrences) scopeAround(declaration syntax.Node) syntax.Node {
	isParameter := strings.Contains(declaration.Kind(), "parameter")
	for n := declaration.Parent(); !n.IsZero(); n = n.Parent() {
		kind := n.Kind()
		switch {
		case kind == "block" && n.Parent().Kind() == "with_statement":
		case among(o.scopes, kind), among(o.unordered, kind), among(o.functions, kind),
			isParameter && among(signatureKinds, kind), kind == "ERROR":
			return n
		}
	}
	return o.tree.Root
}

// isRecursion reports whether a use is within the function or type that it names.
func (b *binding) isRecursion(use syntax.Node) bool {
	return b.scope != b.declaration && holds(b.declaration, use)
}

func holds(outer, inner syntax.Node) bool {
	return outer.StartByte() <= inner.StartByte() && inner.EndByte() <= outer.EndByte()
}

// resolve returns the definition to which a use refers, or nil if the file does not show one.
func (o *occurrences) resolve(use syntax.Node) *binding {
	// A function's code runs later than that of the scopes around it, and a closed scope hides their variables.
	later, closed := false, false
	for scope := use.Parent(); !scope.IsZero() && scope.Kind() != "ERROR"; scope = scope.Parent() {
		var found *binding
		for _, b := range o.bindings {
			if b.scope == scope && (later || b.from <= use.StartByte()) && o.suits(b, use, later, closed) {
				found = b
			}
		}
		switch kind := scope.Kind(); {
		case found != nil && !o.hasErrorBetween(found.name, use):
			return found
		case found != nil, kind == "mod_item", o.isLocalOf(scope, use):
			return nil
		case o.onSelf[use] && o.isClass(scope):
			return nil
		default:
			later, closed = later || among(o.functions, kind), closed || among(o.closed, kind)
		}
	}
	return nil
}

// isClass reports whether a scope holds the members of a class.
func (o *occurrences) isClass(scope syntax.Node) bool {
	return among("class_body field_declaration_list", scope.Kind()) || o.hidesMembers(scope) ||
		o.tree.Language == syntax.CSharp && scope.Kind() == "declaration_list" || scope.Kind() == "class"
}

func (o *occurrences) hidesMembers(scope syntax.Node) bool {
	return among(o.classes, scope.Kind()) || scope.FieldName() == "body" && among(o.classes, scope.Parent().Kind())
}

// suits reports whether a binding is of a kind that a use can refer to.
func (o *occurrences) suits(b *binding, use syntax.Node, later, closed bool) bool {
	switch {
	case o.onSelf[use] && !o.isClass(b.scope):
		return false
	case !o.onSelf[use] && o.hidesMembers(b.scope) && b.declaration.Kind() != "type_parameter":
		return o.tree.Language == syntax.Python && !later // The class's own statements see its names.
	case o.tree.Language == syntax.Java && b.declaration.Kind() != "import_declaration":
		return (b.declaration.Kind() == "method_declaration") == (place(use) == "method_invocation.name")
	}
	return !closed || b.from == 0 || b.name.Kind() == "constant"
}

// hasErrorBetween reports whether the text between two nodes did not parse, so that its scopes are not known.
func (o *occurrences) hasErrorBetween(a, b syntax.Node) bool {
	from, to := min(a.StartByte(), b.StartByte()), max(a.EndByte(), b.EndByte())
	i, _ := slices.BinarySearchFunc(
		o.errors,
		from,
		func(n syntax.Node, at int) int { return cmp.Compare(n.EndByte(), at) },
	)
	return i < len(o.errors) && o.errors[i].StartByte() < to
}
