package syntax

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// maxSignatureTokens keeps definitions that hold one another from costing the square of their size.
const maxSignatureTokens = 1000

// readSignature fills in a definition's signature, modifiers, body and parameters. whole is its outermost node.
func (r *symbolReader) readSignature(d *Definition, whole Node, decl declaration) {
	body := cmp.Or(decl.code.Field("body"), decl.code.childOf(r.bodies))
	end := whole.EndByte()
	if d.Kind != KindValue {
		r.readParameters(d, decl)
		if d.Body = body.Text(); !body.IsZero() {
			end = body.StartByte()
		}
	}
	oneLine := d.Kind == KindValue || d.Kind == KindType && body.IsZero() && !d.HasParameters
	unseenByCallers := func(n Node) bool {
		return n.IsComment() || r.decorators.has(n) || n.FieldName() == "receiver" ||
			n.is(";", "end", "field_initializer_list", "constructor_initializer", "constructor_delegation_call")
	}
	var words []string
	d.SignatureLines = Lines{d.NameLine, d.NameLine}
	for token := range whole.tokens(unseenByCallers) {
		if token.StartByte() >= end || len(words) == maxSignatureTokens || oneLine && token.StartLine() > d.NameLine {
			break
		}
		if token.is(")", "}", "]", ">") && len(words) > 0 && words[len(words)-1] == "," {
			words = words[:len(words)-1]
		}
		words = append(words, strings.ReplaceAll(token.Text(), "'", `"`))
		if token.StartByte() < decl.name.StartByte() {
			d.Modifiers = append(d.Modifiers, token.Text())
		}
		d.SignatureLines = Lines{min(d.SignatureLines.First, token.StartLine()), max(d.NameLine, token.StartLine())}
	}
	d.Signature = strings.Join(words, " ")
}

func (r *symbolReader) readParameters(d *Definition, decl declaration) {
	list := cmp.Or(decl.declarator.Field("parameters"), decl.code.Field("parameters"), decl.code.childOf(r.parameters))
	if list.is("primary_constructor") {
		list = list.childOf(kinds{"class_parameters"})
	}
	if !decl.code.Field("parameter").IsZero() { // An arrow function without brackets.
		d.HasParameters, d.MinArguments, d.MaxArguments = true, 1, 1
		return
	}
	d.HasParameters = !list.IsZero() || d.Kind == KindFunction && r.tree.Language == Ruby
	unlimited := false
	for i, item := range itemsOf(list) {
		parts := slices.Clone(item)
		for _, n := range item {
			parts = append(parts, n.AllChildren()...)
		}
		has := func(kinds ...string) bool {
			return slices.ContainsFunc(parts, func(n Node) bool { return n.is(kinds...) })
		}
		switch {
		case has("positional_separator", "keyword_separator", "block_parameter"), i == 0 && r.isReceiver(d, item[0]):
		case has("...", "params", "rest_pattern", "list_splat_pattern", "dictionary_splat_pattern", "splat_parameter",
			"hash_splat_parameter"), slices.ContainsFunc(parts, func(n Node) bool { return n.Text() == "vararg" }):
			unlimited = true
		case has("=", "optional_parameter"), !item[0].Field("value").IsZero(), strings.HasPrefix(item[0].Text(), "this "):
			d.MaxArguments++
		default:
			count := max(1, len(item[0].Fields("name"))) // Go lists several names before one type.
			d.MinArguments, d.MaxArguments = d.MinArguments+count, d.MaxArguments+count
		}
	}
	if unlimited {
		d.MaxArguments = math.MaxInt
	}
}

// isReceiver reports whether a first parameter is one for which a call gives no argument.
func (r *symbolReader) isReceiver(d *Definition, parameter Node) bool {
	name := cmp.Or(parameter.Field("pattern"), parameter.Child(0), parameter)
	if r.tree.Language == Python {
		return d.Owner != "" && (name.Text() == "self" || name.Text() == "cls")
	}
	return parameter.is("self_parameter", "receiver_parameter") || name.is("self", "this") || parameter.Text() == "void"
}

// itemsOf splits a list of parameters or arguments at its commas, and returns the nodes of each item.
func itemsOf(list Node) (items [][]Node) {
	var item []Node
	for n := range list.children() {
		if n.is(",") {
			items, item = append(items, item), nil
		} else if !n.IsComment() && !n.is("(", ")", "|") {
			item = append(item, n)
		}
	}
	return slices.DeleteFunc(append(items, item), func(item []Node) bool { return len(item) == 0 })
}
