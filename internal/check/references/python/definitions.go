package python

import (
	"regexp"
	"slices"
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// harmless lists the decorators that change neither a function's parameters nor a class's members.
const harmless = "staticmethod classmethod abstractmethod override final cache lru_cache contextmanager " +
	"asynccontextmanager overload dataclass total_ordering runtime_checkable"

// enumBases lists the classes that enumerations are made from, in the standard library and in Django.
const enumBases = "Enum IntEnum StrEnum Flag IntFlag TextChoices IntegerChoices str int"

var (
	dynamicClass = regexp.MustCompile(`def __getattr(ibute)?__\b|\bsetattr\(\s*(self|cls)\b|__dict__(\[|\.update| =)`)
	// unusualFields matches what makes a dataclass's parameters differ from its fields.
	unusualFields = regexp.MustCompile(`(?i)\binit\s*=|kw_only`)
)

// decorators returns the last name of each of a definition's decorators.
func (r reader) decorators(n syntax.Node) (names []string) {
	for _, decorator := range n.Children() {
		if decorator.Kind() == "decorator" {
			r.visit(decorator)
			name, _, _ := strings.Cut(symbols.First(decorator).Text(), "(")
			names = append(names, name[strings.LastIndex(name, ".")+1:])
		}
	}
	return names
}

func allHarmless(decorators []string) bool {
	return !slices.ContainsFunc(decorators, func(name string) bool { return !symbols.Among(harmless, name) })
}

func (r reader) definition(n syntax.Node, decorators []string) {
	if n.Kind() == "class_definition" {
		r.classDefinition(n, decorators)
		return
	}
	inner := r
	inner.scope, inner.body = r.enclosing.Nest(), nil
	inner.enclosing = inner.scope
	inner.bindEveryName(n.Field("type_parameters"))
	signature := &symbols.Signature{}
	var receiver *symbols.Expr
	if r.body != nil && !slices.Contains(decorators, "staticmethod") && n.Kind() != "lambda" {
		inner.class, inner.self = r.body, symbols.First(n.Field("parameters")).Text()
		receiver, signature.Receiver = symbols.Instance(symbols.Is(r.body)), true
		if slices.Contains(decorators, "classmethod") {
			receiver = symbols.Loosely(symbols.Is(r.body))
		} else if slices.Contains([]string{"__new__", "__init_subclass__", "__class_getitem__"}, n.Field("name").Text()) {
			receiver, decorators = nil, append(decorators, "implicit")
		}
	}
	r.parameters(n.Field("parameters"), inner, signature, receiver)
	if slices.Contains(decorators, "classmethod") && len(signature.Parameters) > 0 {
		signature.Parameters, signature.Receiver = signature.Parameters[1:], false
	}
	if name := n.Field("name"); !name.IsZero() {
		r.define(r.function(n, decorators, signature))
	}
	inner.visit(n.Field("body"))
}

func (r reader) function(n syntax.Node, decorators []string, signature *symbols.Signature) *symbols.Symbol {
	name, result := n.Field("name"), r.annotated(n.Field("return_type"))
	if symbols.Has(n, "async") {
		result = nil
	}
	switch {
	case len(decorators) == 1 && symbols.Among("property cached_property", decorators[0]):
		return r.Alias(name, result)
	case !allHarmless(decorators), len(decorators) > 0 && r.body == nil && decorators[0] == "override":
		return r.Alias(name, nil)
	}
	s := r.Symbol(symbols.Function, name, n.Field("parameters"))
	s.Signature = signature
	if body := n.Field("body").Text(); !strings.Contains(body, "super(") && !slices.Contains(decorators, "override") {
		s.Body = body
	}
	if !slices.ContainsFunc(decorators, func(name string) bool { return strings.Contains(name, "context") }) {
		s.Target = result
	}
	return s
}

// parameters fills in a signature, and binds the parameters in the function's own reader.
func (r reader) parameters(list syntax.Node, inner reader, signature *symbols.Signature, receiver *symbols.Expr) {
	nameOnly := false
	for i, p := range symbols.Parts(list) {
		name := p
		if strings.HasSuffix(p.Kind(), "_parameter") {
			name = symbols.First(p)
		}
		r.visit(p.Field("value"))
		value := r.annotated(p.Field("type"))
		switch name.Kind() {
		case "positional_separator":
			for j := range signature.Parameters {
				signature.Parameters[j].Name = ""
			}
		case "keyword_separator":
			nameOnly = true
		case "list_splat_pattern":
			nameOnly, signature.Rest, value = true, true, nil
		case "dictionary_splat_pattern":
			signature.NamedRest, value = true, nil
		default:
			signature.Parameters = append(signature.Parameters,
				symbols.Parameter{Name: name.Text(), Optional: !p.Field("value").IsZero(), NameOnly: nameOnly})
			if i == 0 && value == nil {
				value = receiver
			}
		}
		inner.bind(name, value)
	}
}

func (r reader) classDefinition(n syntax.Node, decorators []string) {
	class := r.Symbol(symbols.Class, n.Field("name"), n.Field("superclasses"))
	class.Partial = true // A value of a class may be of any subclass.
	altered := !allHarmless(decorators)
	hasBases := false
	for _, base := range symbols.Parts(n.Field("superclasses")) {
		name := base
		if base.Kind() == "subscript" {
			name = base.Field("value")
			r.visitAll(base.Fields("subscript")...)
		}
		value, text := r.visit(name), name.Text()
		switch last := text[strings.LastIndexAny(text, ".=")+1:]; {
		case symbols.Among("object ABC ABCMeta Generic Protocol", last):
		case base.Kind() == "keyword_argument":
			altered = true
		default:
			class.OwnsConstants = (class.OwnsConstants || !hasBases) && symbols.Among(enumBases, last)
			class.Bases, hasBases = append(class.Bases, value), true
		}
	}
	r.define(class)
	inner := r
	inner.scope, inner.body = r.enclosing.Nest(), class
	inner.bindEveryName(n.Field("type_parameters"))
	inner.visit(n.Field("body"))

	class.Open = altered || dynamicClass.MatchString(n.Field("body").Text())
	isData := slices.Contains(decorators, "dataclass")
	implicit := &symbols.Symbol{Name: constructor, Path: r.Path, Line: class.Line, EndLine: n.EndLine()}
	switch {
	case altered, len(class.Members["__new__"]) > 0, isData && (hasBases || unusualFields.MatchString(n.Parent().Text())):
		class.Add(constructor, implicit)
	case !hasBases && len(class.Members[constructor]) == 0:
		implicit.Kind, implicit.Signature = symbols.Function, implicitSignature(n.Field("body"), isData)
		class.Add(constructor, implicit)
	}
}

// implicitSignature returns the parameters of a class that has no bases and declares no constructor.
func implicitSignature(body syntax.Node, isData bool) *symbols.Signature {
	signature := &symbols.Signature{Receiver: true, Parameters: []symbols.Parameter{{}}}
	for _, statement := range body.Children() {
		field := symbols.First(statement)
		if annotation := field.Field("type").Text(); isData && field.Kind() == "assignment" && annotation != "" &&
			!strings.Contains(annotation, "ClassVar") {
			signature.Parameters = append(signature.Parameters,
				symbols.Parameter{Name: field.Field("left").Text(), Optional: !field.Field("right").IsZero()})
		}
	}
	return signature
}
