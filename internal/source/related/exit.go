package related

import (
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/codeline"
	"sotto/internal/source/syntax"
)

// The kinds of node, in all the grammars together.
var (
	functionKinds = strings.Fields(`
		function_definition function_declaration function_item method_declaration method_definition method
		singleton_method local_function_statement lambda lambda_expression lambda_literal func_literal arrow_function
		function_expression generator_function closure_expression anonymous_function anonymous_method_expression`)
	returnKinds  = strings.Fields(`return_statement return_expression return yield yield_expression yield_statement`)
	raiseKinds   = strings.Fields(`raise_statement throw_statement throw_expression`)
	handlerKinds = strings.Fields(`except_clause catch_clause catch_block rescue`)
)

const nothing = `(?:None|nil|null|NULL|nullptr|undefined)`

var (
	// emptyResult matches a result that is no value, or may well be none. Its white space has been removed.
	emptyResult = regexp.MustCompile(`^(?:return)?` + nothing + `(?:,nil)?$|(?:else|or|:|\|\||\?\?)` + nothing + `$|` +
		`\.get\([^,()]+\)$|\.orElse\(null\)$|OrNull\(|OrDefault\([^,]*$|\?\.`)
	// errorResult matches the ways to return an error in Rust and C.
	errorResult = regexp.MustCompile(`^(?:return)?(?:Err\(|ERR_PTR\(|-E?[A-Z0-9_]+$)`)
	// goError matches the signature of a Go function whose last result is an error.
	goError = regexp.MustCompile(`^func .*\) (?:error|\(.* error \))$`)
	literal = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^'\\\\]|\\\\.)*'|`[^`]*`")
)

// An exit is a statement that returns a result, or that raises, returns or catches an error.
type exit struct {
	syntax.Lines
	// text has no white space, and no message if it is an error's.
	text string
	// words are the names in it.
	words []string
	// fails is true of any error, raises of one that is not returned, and catches of a handler.
	fails, raises, catches bool
	// bare is true if nothing is returned, and empty if the result may be nil or the like.
	bare, empty bool
}

// exits returns those of a function, without those of the functions within it.
func (d definition) exits() (exits []exit) {
	if d.Kind != syntax.KindFunction {
		return nil
	}
	d.in.walk(d.Lines, func(n syntax.Node) bool {
		switch kind := n.Kind(); {
		case n.StartLine() < d.First:
		case slices.Contains(functionKinds, kind):
			if n.StartLine() > d.SignatureLines.Last {
				return false
			}
		case slices.Contains(handlerKinds, kind):
			heading, _, _ := strings.Cut(n.Text(), "\n")
			exits = append(exits, newExit(n, heading, exit{fails: true, raises: true, catches: true}))
		case isRaise(n):
			exits = append(exits, newExit(n, n.Text(), exit{fails: true, raises: true}))
			return false
		case slices.Contains(returnKinds, kind), isImplicitResult(n):
			exits = append(exits, d.result(n))
			return isImplicitResult(n) // An if or a match may hold other exits.
		}
		return true
	})
	return exits
}

func newExit(n syntax.Node, text string, e exit) exit {
	e.Lines = syntax.Lines{First: n.StartLine(), Last: n.EndLine()}
	code := literal.ReplaceAllString(text, `""`)
	if e.fails {
		text = code
	}
	e.text = strings.TrimSuffix(strings.ReplaceAll(codeline.Squeeze(text), "'", `"`), ";")
	e.words = splitWords(code)
	return e
}

// result returns the exit for a statement that returns.
func (d definition) result(n syntax.Node) exit {
	e := newExit(n, n.Text(), exit{})
	returnsError := goError.MatchString(d.Signature)
	if returnsError && e.text != "return" && !strings.HasSuffix(e.text, "nil") || errorResult.MatchString(e.text) {
		return newExit(n, n.Text(), exit{fails: true})
	}
	e.bare = e.text == "return" || returnsError && e.text == "returnnil"
	e.empty = !e.bare && emptyResult.MatchString(e.text)
	return e
}

func isRaise(n syntax.Node) bool {
	return slices.Contains(raiseKinds, n.Kind()) || oneOf(n.Kind(), "call", "call_expression", "macro_invocation") &&
		oneOf(n.Child(0).Text(), "raise", "panic", "bail")
}

// isImplicitResult reports whether a node is the value of a function that has no need of the word return.
func isImplicitResult(n syntax.Node) bool {
	parent := n.Parent()
	switch parent.Kind() {
	case "arrow_function":
		return n.FieldName() == "body" && n.Kind() != "statement_block"
	case "arrow_expression_clause", "function_body":
		return strings.HasPrefix(parent.Text(), "=")
	case "body_statement", "block":
		if !oneOf(parent.Parent().Kind(), "method", "singleton_method", "function_item") {
			return false
		}
		children := parent.Children()
		return children[len(children)-1] == n && !strings.HasSuffix(n.Text(), ";") && !n.IsComment()
	}
	return false
}

// mayBeEmpty reports whether a function with these exits returns a value at times, and at times none.
func mayBeEmpty(exits []exit) bool {
	isResult := func(e exit) bool { return !e.fails && !e.bare }
	return slices.ContainsFunc(exits, func(e exit) bool {
		return e.empty || e.text == "return" && slices.ContainsFunc(exits, isResult)
	})
}
