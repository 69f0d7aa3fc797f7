package java

import (
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

func (r *reader) classDeclaration(n syntax.Node) {
	name := n.Field("name")
	class := r.Symbol(symbols.Class, name, name)
	class.Private, class.Open = hasModifier(n, "private"), r.generated
	if r.scope.Kind == symbols.Block {
		r.scope = r.scope.Nest()
	}
	r.scope.Add(name.Text(), class)
	defer func(outer *symbols.Symbol) { r.scope = outer }(r.scope)
	r.visitAll(symbols.OfKind(n, "modifiers"), n.Field("permits"))
	r.typeParameters(n)

	// The first base is the superclass.
	switch superclass := symbols.First(n.Field("superclass")); {
	case !superclass.IsZero():
		class.Bases = []*symbols.Expr{r.visit(superclass)}
	case n.Kind() == "enum_declaration":
		class.Bases = []*symbols.Expr{symbols.Is(standardType("Enum"))}
	case n.Kind() == "annotation_type_declaration":
		class.Bases = []*symbols.Expr{symbols.Is(standardType("Annotation"))}
	default:
		class.Bases = []*symbols.Expr{object()}
	}
	for _, clause := range []syntax.Node{n.Field("interfaces"), symbols.OfKind(n, "extends_interfaces")} {
		for _, t := range symbols.Parts(symbols.First(clause)) {
			class.Bases = append(class.Bases, r.visit(t))
		}
	}
	r.classBody(class, n.Field("body"))
	r.implicitMembers(class, n)
}

// implicitMembers adds the constructor of a class that declares none, and the members of a record.
func (r *reader) implicitMembers(class *symbols.Symbol, n syntax.Node) {
	components := n.Field("parameters")
	for _, component := range symbols.Parts(components) {
		name := component.Field("name")
		if name.IsZero() {
			name = symbols.OfKind(component, "variable_declarator").Field("name")
		}
		outer := r.scope
		class.Outer, r.scope = outer, class
		accessor := r.Symbol(symbols.Function, name, name)
		accessor.Signature, accessor.Target = &symbols.Signature{}, r.typed(component, component, nil)
		class.Add(name.Text()+"()", accessor)
		class.Add(name.Text(), r.Alias(name, accessor.Target))
		r.scope = outer
	}
	if !components.IsZero() || len(class.Members[constructor]) == 0 && !strings.HasPrefix(n.Kind(), "interface") {
		implicit := r.Symbol(symbols.Function, n.Field("name"), components)
		implicit.Signature = signatureOf(components)
		class.Add(constructor, implicit)
	}
}

func (r *reader) classBody(class *symbols.Symbol, body syntax.Node) {
	defer func(scope, outer *symbols.Symbol) { r.scope, r.class = scope, outer }(r.scope, r.class)
	class.Outer, r.class = r.scope, class
	for _, member := range body.Children() {
		members := []syntax.Node{member}
		if member.Kind() == "enum_body_declarations" {
			members = member.Children()
		}
		for _, member := range members {
			r.scope = class
			r.visit(member)
		}
	}
}

func (r *reader) enumConstant(n syntax.Node) {
	name := n.Field("name")
	if r.class == nil {
		return
	}
	r.class.Add(name.Text(), r.Alias(name, r.this()))
	if arguments := n.Field("arguments"); !arguments.IsZero() {
		r.call(symbols.Is(r.class), arguments)
	}
	if body := n.Field("body"); !body.IsZero() {
		r.classBody(&symbols.Symbol{Kind: symbols.Class, Path: r.Path, Bases: []*symbols.Expr{symbols.Is(r.class)}}, body)
	}
}

func object() *symbols.Expr { return symbols.Is(standardType("Object")) }

// standardType returns one of the standard library's types that many classes build on, or nil. A class with any
// other supertype from outside the repository may inherit a method of any name.
func standardType(name string) *symbols.Symbol {
	methods := "equals hashCode toString getClass clone finalize notify notifyAll wait "
	switch name {
	case "Object", "Serializable", "Cloneable":
	case "Enum":
		methods += "name ordinal values valueOf compareTo getDeclaringClass describeConstable"
	case "Annotation":
		methods += "annotationType"
	case "Comparable":
		methods += "compareTo"
	case "AutoCloseable", "Closeable":
		methods += "close"
	case "Runnable":
		methods += "run"
	case "Iterable":
		methods += "iterator forEach spliterator"
	case "Exception", "RuntimeException":
		methods += "getMessage getLocalizedMessage getCause initCause printStackTrace fillInStackTrace " +
			"getStackTrace setStackTrace addSuppressed getSuppressed"
	default:
		return nil
	}
	class := &symbols.Symbol{Kind: symbols.Class, Name: name}
	for method := range strings.FieldsSeq(methods) {
		class.Add(method+"()", &symbols.Symbol{})
	}
	return class
}
