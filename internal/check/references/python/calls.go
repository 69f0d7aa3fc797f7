package python

import (
	"regexp"
	"slices"
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

var (
	// patcher matches the functions with which tests replace something that they name in a string.
	patcher    = regexp.MustCompile(`^((\w+\.)*(mock|mocker)\.)?patch(\.object)?$|^monkeypatch\.(set|del)attr$`)
	dottedName = regexp.MustCompile(`^["'](\w+(?:\.\w+)*)["']$`)
)

func (r reader) call(n syntax.Node) *symbols.Expr {
	function, list := n.Field("function"), n.Field("arguments")
	if function.Text() == "super" && r.class != nil && len(symbols.Parts(list)) == 0 {
		// Which class comes next depends on the instance's own class.
		return symbols.Loosely(symbols.Instance(symbols.Is(&symbols.Symbol{Kind: symbols.Class, Bases: r.class.Bases})))
	}
	callee := r.visit(function)
	if list.Kind() == "generator_expression" {
		r.visit(list)
		return r.Call(callee, symbols.Call{Positional: 1}, list)
	}
	var call symbols.Call
	var first *symbols.Expr
	for _, argument := range list.Children() {
		switch value := r.visit(argument); argument.Kind() {
		case "comment", "line_continuation":
		case "keyword_argument":
			call.Names = append(call.Names, argument.Field("name").Text())
		case "list_splat", "parenthesized_list_splat", "dictionary_splat":
			call.Spread = true
		default:
			if call.Positional++; call.Positional == 1 {
				first = value
			}
		}
	}
	if patcher.MatchString(function.Text()) && !slices.Contains(call.Names, "create") &&
		!slices.Contains(call.Names, "raising") {
		r.patched(first, symbols.Parts(list))
	}
	return r.Call(callee, call, list)
}

// patched records the use that patch("a.b.c") or patch.object(a, "b") makes.
func (r reader) patched(object *symbols.Expr, arguments []syntax.Node) {
	if object != nil {
		arguments = arguments[1:]
	}
	if len(arguments) == 0 {
		return
	}
	match := dottedName.FindStringSubmatch(arguments[0].Text())
	if match == nil {
		return
	}
	for _, name := range strings.Split(match[1], ".") {
		switch {
		case object == nil:
			object = r.Import(name, arguments[0])
		case symbols.Among(builtins, name), strings.HasPrefix(name, "__"):
			return
		default:
			object = r.MemberNamed(object, name, arguments[0])
		}
	}
}
