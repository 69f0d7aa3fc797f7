package syntax

import (
	"slices"
	"strings"
	"unicode"
)

// A Reference is a name in code, other than that of a [Definition] where it is defined, and other than a label.
type Reference struct {
	Name string
	// Lines runs from the name to the end of its arguments.
	Lines
	// Qualified is true after a dot or the like, and Qualifier is the name before that, if there is one.
	Qualified bool
	Qualifier string
	// Owner is the type in whose code it stands, if any.
	Owner        string
	Import, Call bool
	// Arguments is -1 unless it is a call whose arguments can be counted.
	Arguments int
}

func (r *symbolReader) reference(name Node, at place) Reference {
	ref := Reference{Name: name.Text(), Lines: linesOf(name), Owner: at.owner, Import: at.inImport, Arguments: -1}
	if mark := r.markBefore(name); !mark.IsZero() && !at.inImport {
		ref.Qualified, ref.Qualifier = true, lastName(qualifierAt(mark))
	}
	tag := name
	if name.FieldName() == "property" {
		tag = name.Parent()
	}
	switch arguments := argumentsAfter(name); {
	case !arguments.IsZero():
		ref.Call, ref.Last, ref.Arguments = true, arguments.EndLine(), countArguments(arguments)
	case tag.FieldName() == "name" && tag.Parent().is("jsx_opening_element", "jsx_self_closing_element"):
		ref.Call, ref.Last = unicode.IsUpper(rune(ref.Name[0])), tag.Parent().EndLine()
	case r.tree.Language == Ruby && name.FieldName() == "receiver" && name.Parent().Field("method").Text() == "new":
		ref.Call, ref.Last = true, name.Parent().EndLine()
		ref.Arguments = countArguments(name.Parent().Field("arguments"))
	}
	return ref
}

// isLabel reports whether a name only labels a value, as a key, a field or the keyword of an argument does.
func isLabel(name Node) bool {
	return name.siblingAfter().is(":", "=") &&
		(name.is("property_identifier", "field_identifier") ||
			name.Parent().is("keyword_argument", "argument", "value_argument", "element_value_pair"))
}

// markBefore returns the dot or the like in front of a name, or the zero Node.
func (r *symbolReader) markBefore(n Node) Node {
	if isGeneric(n.Parent()) && n.Parent().Child(0) == n {
		n = n.Parent()
	}
	if mark := n.siblingBefore(); r.memberMarks.has(mark) {
		return mark
	}
	return Node{}
}

// qualifierAt returns the expression in front of a dot. C# keeps that of a?.b in a node further out.
func qualifierAt(mark Node) Node {
	for n := mark.Parent(); n.is("member_binding_expression", "invocation_expression"); n = n.Parent() {
		if before := n.siblingBefore(); before.is("?") && n.StartByte() == mark.StartByte() {
			return before.siblingBefore()
		}
	}
	return mark.siblingBefore()
}

func isGeneric(n Node) bool {
	return n.is("generic_name", "template_function", "template_method", "template_type")
}

// lastName returns the name with which an expression ends, or "" if it ends otherwise, as a call does.
func lastName(n Node) string {
	if isGeneric(n) || n.is("generic_type") {
		n = n.Child(0)
	}
	text := strings.TrimRight(n.Text(), "!?")
	return text[len(strings.TrimRightFunc(text, func(c rune) bool {
		return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c)
	})):]
}

// argumentsAfter returns the arguments that follow a name, or the zero Node.
func argumentsAfter(n Node) Node {
	for !n.IsZero() && !isArgumentList(n) {
		next := n.siblingAfter()
		for next.is("type_arguments", "type_argument_list", "template_argument_list", "optional_chain", "?.", "!") ||
			next.is("::") && next.siblingAfter().is("type_arguments") {
			next = next.siblingAfter()
		}
		switch {
		case next.IsZero():
			n = n.Parent()
		case isArgumentList(next), next.is("annotated_lambda"),
			next.is("generator_expression") && next.FieldName() == "arguments":
			return next
		default:
			return Node{}
		}
	}
	return Node{}
}

func isArgumentList(n Node) bool {
	// The arguments of a Rust macro are not parsed, so calls among them are known only by their brackets.
	return n.is("arguments", "argument_list", "value_arguments") || n.is("token_tree") && strings.HasPrefix(n.Text(), "(")
}

func countArguments(list Node) int {
	if list.is("annotated_lambda", "generator_expression") {
		return 1
	}
	count := 0
	if list.Parent().siblingAfter().is("annotated_lambda") || list.siblingAfter().is("annotated_lambda") {
		count++
	}
	for _, item := range itemsOf(list) {
		if slices.ContainsFunc([]Node{item[0], item[0].Child(0)}, isSpread) {
			return -1
		}
		if !item[0].is("block_argument") {
			count++
		}
	}
	return count
}

func isSpread(n Node) bool {
	if n.is("variadic_unpacking", "variadic_placeholder", "spread_expression") {
		return true
	}
	return isArgumentList(n.Parent()) && n.is("variadic_argument", "list_splat", "dictionary_splat", "spread_element",
		"splat_argument", "hash_splat_argument", "forward_argument", "parameter_pack_expansion")
}
