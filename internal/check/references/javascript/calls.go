package javascript

import (
	"strings"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

func (r reader) call(n syntax.Node) *symbols.Expr {
	function, list := symbols.First(n), n.Field("arguments")
	if specifier, ok := stringOf(symbols.First(list)); ok && symbols.Among("require import", function.Text()) {
		if module := r.Import(specifier, list); function.Text() == "require" {
			return symbols.Loosely(module) // Reading an export that is missing gives undefined, and no error.
		}
		return nil
	}
	if specifier, ok := stringOf(symbols.First(list)); ok && function.Text() == "jest.mock" &&
		!strings.Contains(list.Text(), "virtual") {
		r.Import(specifier, list)
	}
	callee := r.visit(function)
	if function.Kind() == "super" && r.class != nil && len(r.class.Bases) == 1 {
		callee = r.class.Bases[0]
	}
	r.visitAll(n.Field("type_arguments"), list)
	var call symbols.Call
	for _, argument := range symbols.Parts(list) {
		if argument.Kind() == "spread_element" {
			call.Spread = true
		} else {
			call.Positional++
		}
	}
	if !r.typed || list.Kind() != "arguments" || strings.Contains(list.Text(), "@ts-") {
		return r.Quietly(func() *symbols.Expr { return r.Call(callee, call, list) })
	}
	return r.Call(callee, call, list)
}

// await returns the module of "await import(…)".
func (r reader) await(n syntax.Node) *symbols.Expr {
	r.visit(n)
	if specifier, ok := stringOf(symbols.First(n.Field("arguments"))); ok && n.Field("function").Kind() == "import" {
		return symbols.Loosely(r.Quietly(func() *symbols.Expr { return r.Import(specifier, n) }))
	}
	return nil
}

func stringOf(n syntax.Node) (string, bool) {
	return strings.Trim(n.Text(), `"'`), n.Kind() == "string"
}
