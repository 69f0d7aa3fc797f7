package syntax

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A DefinitionKind says what a name stands for.
type DefinitionKind string

// The kinds of definition. A value is a constant, or a variable outside any function.
const (
	KindFunction DefinitionKind = "function"
	KindType     DefinitionKind = "type"
	KindValue    DefinitionKind = "value"
)

// A Definition is a function, a method, a type or a value that has a name. A prototype counts as one.
type Definition struct {
	Name string
	Kind DefinitionKind
	// Owner is the type or object that it is a member of, if any.
	Owner       string
	Constructor bool
	// Scope is the function, or the arguments of a call, that it is local to, if any.
	Scope Lines

	// Lines takes in its decorators. CommentLine is where the comment above those starts, or else the first of Lines.
	Lines
	CommentLine, NameLine int

	// Signature is what stands before the body, in a form that layout, comments and decorators do not change.
	// That of a value is its first line.
	Signature      string
	SignatureLines Lines
	// Modifiers holds the words before the name, such as "export" or "private".
	Modifiers []string
	// Body is empty for a prototype.
	Body string

	// MinArguments and MaxArguments are known if HasParameters is true. They leave out a method's receiver.
	HasParameters              bool
	MinArguments, MaxArguments int
}

// IsLocal reports whether the definition can be used only within its Scope.
func (d Definition) IsLocal() bool { return d.Scope != Lines{} }

// Takes reports whether a call may give that many arguments. It is true if either number is not known.
func (d Definition) Takes(arguments int) bool {
	return !d.HasParameters || arguments < 0 || arguments >= d.MinArguments && arguments <= d.MaxArguments
}

// A declaration holds the nodes that make up a definition.
type declaration struct {
	name Node
	// owner is set if the name says what it belongs to, as Type::method does.
	owner string
	// code has the body, and is the node itself or the value that it binds.
	code Node
	// declarator has the parameters of a C function.
	declarator Node
}

// define records the definition or the function that a node is, if any, and returns the place of its children.
func (r *symbolReader) define(n Node, at place) place {
	decl, kind := r.classify(n)
	if kind == "" {
		return at
	}
	inside := at
	if kind == KindFunction {
		inside.inFunction, inside.isMember = true, false
	}
	if decl.name.IsZero() {
		if kind == KindFunction && !at.inNamed {
			r.addUnnamed(n, at)
		}
		return inside
	}
	if at.inFunction && (kind == KindValue || decl.code.is("declaration")) {
		return at // In C++ a variable with a constructor looks like a prototype.
	}
	d := r.definition(n, decl, kind, at)
	if kind == KindValue && d.Owner != "" && !isConstant(d) {
		return at
	}
	r.Definitions = append(r.Definitions, d)
	r.defined[decl.name], r.bound[decl.code] = true, true
	if kind != KindFunction {
		inside.owner, inside.isMember = d.Name, true
		return inside
	}
	if d.Body != "" {
		r.Functions = append(r.Functions, Function{Lines{d.CommentLine, d.Last}, d.Name, d.NameLine})
	}
	inside.owner, inside.scope, inside.inNamed = cmp.Or(d.Owner, at.owner), d.Lines, true
	return inside
}

// classify returns no kind for a node that neither defines anything nor is a function.
func (r *symbolReader) classify(n Node) (declaration, DefinitionKind) {
	isBinding := r.bindings.has(n)
	switch {
	case r.functions.has(n):
		return declaredBy(n), KindFunction
	case r.types.has(n) && (!strings.HasSuffix(n.Kind(), "_specifier") || !n.Field("body").IsZero()):
		return declaredBy(n), KindType
	case !isBinding && !r.assignments.has(n):
		return declaration{}, ""
	}
	decl := declaredBy(n)
	value := cmp.Or(n.Field("value"), n.Field("right"))
	if value.is("expression_list") {
		value = value.Child(0)
	}
	switch {
	case decl.name.IsZero():
	case r.functions.has(value):
		decl.code = value
		return decl, KindFunction
	case r.types.has(value):
		decl.code = value
		return decl, KindType
	case !decl.declarator.IsZero():
		return decl, KindFunction
	case isBinding:
		return decl, KindValue
	}
	return declaration{}, ""
}

// declaredBy finds the name that a node declares. It has none if that is a pattern, or if the node has no name.
func declaredBy(n Node) declaration {
	decl := declaration{code: n}
	for !n.IsZero() && !isName(n) && !n.is("destructor_name", "operator_name", "constructor") {
		switch n.Kind() {
		case "function_declarator":
			decl.declarator = n
		case "qualified_identifier":
			decl.owner = declaredBy(n.Field("scope")).name.Text()
		case "member_expression": // As in exports.name, object.name and Class.prototype.name.
			if n.Text() == "module.exports" {
				return declaration{code: decl.code}
			}
			object := strings.TrimSuffix(n.Field("object").Text(), ".prototype")
			if object = object[strings.LastIndexByte(object, '.')+1:]; object != "exports" {
				decl.owner = object
			}
		}
		n = towardsName(n)
	}
	decl.name = n
	return decl
}

func towardsName(n Node) Node {
	for _, field := range []string{"name", "declarator", "left", "key", "property"} {
		if child := n.Field(field); !child.IsZero() {
			return child
		}
	}
	switch n.Kind() {
	case "impl_item", "generic_type", "reference_type", "type_alias", "parameter_declaration":
		return n.Field("type")
	case "reference_declarator", "pointer_type", "const_element", "variable_declaration":
		return n.Child(0)
	case "property_declaration":
		return n.childOf(kinds{"variable_declaration"})
	case "secondary_constructor":
		return n.childOf(kinds{"function_value_parameters"}).siblingBefore()
	}
	return Node{}
}

func (r *symbolReader) definition(n Node, decl declaration, kind DefinitionKind, at place) Definition {
	for r.wrappers.has(n.Parent()) && !n.siblingBefore().is(",") && !n.siblingAfter().is(",") {
		n = n.Parent()
	}
	d := Definition{
		Name: decl.name.Text(), Kind: kind, Owner: cmp.Or(decl.owner, r.receiver(decl)), Scope: at.scope,
		Lines: linesOf(n), NameLine: decl.name.StartLine(),
	}
	if d.Owner == "" && at.isMember {
		d.Owner = at.owner
	}
	d.Constructor = kind == KindFunction && d.Owner != "" &&
		(d.Name == r.constructor || d.Name == d.Owner && r.constructor == "" && r.tree.Language != Go)
	above := r.preambles[d.First-1]
	d.First, d.CommentLine = cmp.Or(above.decorator, d.First), cmp.Or(above.first, d.First)
	r.readSignature(&d, n, decl)
	return d
}

// receiver returns the type that a Go method or a Kotlin extension is for.
func (r *symbolReader) receiver(decl declaration) string {
	if before := decl.name.siblingBefore(); r.tree.Language == Kotlin && before.is(".") {
		return before.siblingBefore().Child(0).Text()
	}
	return declaredBy(decl.code.Field("receiver").Child(0).Field("type")).name.Text()
}

// isConstant reports whether a member is meant to be used from outside, and is more than an object's own state.
func isConstant(d Definition) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(d.Name, "_"))
	return unicode.IsUpper(first) || slices.Contains(d.Modifiers, "static")
}

// addUnnamed records a function with no name, if it stands by itself.
func (r *symbolReader) addUnnamed(n Node, at place) {
	arguments := n.Parent()
	if r.tree.Language == Ruby {
		arguments = arguments.Field("arguments")
	}
	lines := linesOf(n)
	if label := arguments.Child(0); isArgumentList(arguments) && label.IsString() {
		lines.First = label.StartLine()
	} else if at.inFunction {
		return
	}
	r.Functions = append(r.Functions, Function{Lines: lines, Heading: lines.First})
}
