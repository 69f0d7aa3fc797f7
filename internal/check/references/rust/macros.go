package rust

import (
	"slices"

	"sotto/internal/check/references/symbols"
	"sotto/internal/source/syntax"
)

// expressionMacros lists the well-known macros whose arguments are ordinary expressions.
const expressionMacros = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne dbg vec format " +
	"print println eprint eprintln write writeln panic bail ensure anyhow"

// macro records the paths and the calls among a macro's arguments, which the grammar leaves as a tree of tokens.
func (r *reader) macro(name string, tree syntax.Node) {
	tokens := slices.DeleteFunc(tree.AllChildren(), syntax.Node.IsExtra)
	// A closure or a block may declare names of its own.
	if !symbols.Among(expressionMacros, name) || hasToken(tokens, "| || let match for =>") {
		return
	}
	var value *symbols.Expr
	for i := 1; i < len(tokens)-1; i++ {
		token, before, after := tokens[i], tokens[i-1].Kind(), tokens[i+1]
		isName := token.Kind() == "identifier"
		switch {
		case token.Kind() == "::", token.Kind() == ".":
		case token.Kind() == "token_tree" && before == "!":
			r.macro(tokens[max(0, i-2)].Text(), token)
			value = nil
		case token.Kind() == "token_tree":
			r.macro(name, token)
			value = r.macroCall(value, token)
		case isName && before == "." && !isArguments(after):
			value = r.Member(value, token).Keyed("." + token.Text())
		case isName && (before == "::" || before == "."):
			value = r.member(value, token)
		case (isName || token.Kind() == "crate") && before != "'" && before != "::" && !symbols.Among("! : =", after.Kind()):
			value = r.path(token)
		default:
			value = nil
		}
	}
}

func (r *reader) macroCall(callee *symbols.Expr, arguments syntax.Node) *symbols.Expr {
	tokens := slices.DeleteFunc(arguments.AllChildren(), syntax.Node.IsExtra)
	// The commas of a closure's parameters, and of a type's, divide no arguments.
	if !isArguments(arguments) || len(tokens) < 2 || hasToken(tokens, "| < << #") {
		return nil
	}
	var call symbols.Call
	for i, token := range tokens[1 : len(tokens)-1] {
		if token.Kind() != "," && (i == 0 || tokens[i].Kind() == ",") {
			call.Positional++
		}
	}
	return r.Call(callee, call, arguments)
}

func isArguments(n syntax.Node) bool { return n.Kind() == "token_tree" && n.Text()[0] == '(' }

func hasToken(tokens []syntax.Node, kinds string) bool {
	return slices.ContainsFunc(tokens, func(token syntax.Node) bool { return symbols.Among(kinds, token.Kind()) })
}
