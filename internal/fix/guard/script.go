package guard

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
)

// These match names, as dotted writes them.
var (
	scriptTest = regexp.MustCompile(`^([xf]?it|x?test|x?specify|t\.test)` +
		`(\.(only|skip|todo|skipIf|runIf|each|for|concurrent|sequential|serial|failing|fails)(\(\))?)*$`)
	scriptAssert = regexp.MustCompile(`(^|\.)((assert|expect)\w*(\.\w+)*|should|` +
		`(deep|not|notDeep)?([sS]trict)?[eE]qual|ok|throws|rejects|doesNotThrow|fail|` +
		`t\.(is|not|true|false|truthy|falsy|like|regex|snapshot|throwsAsync))$`)
	// scriptRunner matches what has a member that skips, and scriptGroup what takes options that do.
	scriptRunner = regexp.MustCompile(`(^|\.)(it|test|describe|suite|context|specify|t|ctx|this)(\.\w+(\(\))?)*$`)
	scriptGroup  = regexp.MustCompile(`(^|\.)(it|test|describe|suite)(\.(concurrent|sequential|shuffle|(each|for)\(\)))*$`)
	scriptSkip   = regexp.MustCompile(`^(skip|only|todo|skipIf|runIf|failing|fails|fixme)$`)
	// scriptSkipCall matches the functions that skip or single out, and scriptGlobal those that must not be replaced.
	scriptSkipCall = regexp.MustCompile(
		`^(xit|xtest|xspecify|xdescribe|xcontext|fit|fdescribe)(\.(each|failing)(\(\))?)*$`,
	)
	scriptGlobal = regexp.MustCompile(`^(global(This)?\.)?(it|test|describe|expect|assert(\.\w+)?)$`)
)

// visitScript reads JavaScript and TypeScript.
func visitScript(o *outline, n syntax.Node) {
	if isScriptSkip(n) {
		o.skips = append(o.skips, spanOf(n))
	}
	if isScriptAssertion(n) {
		o.asserts = append(o.asserts, chainOf(n))
	}
	// In test.each(table)(name, body), the test is the outer call.
	if is(n, "call_expression") && n.FieldName() != "function" && scriptTest.MatchString(dotted(n.Field("function"))) {
		name := spanOf(firstPart(n.Field("arguments")))
		o.tests = append(o.tests, test{span: spanOf(n), name: unquoted(o.text[name.start:name.end])})
	}
}

func unquoted(text string) string { return strings.Trim(text, " \t\r\n'\"`") }

func isScriptAssertion(n syntax.Node) bool {
	switch n.Kind() {
	case "call_expression":
		return scriptAssert.MatchString(dotted(n.Field("function")))
	case "member_expression":
		return strings.HasSuffix("."+dotted(n.Field("object")), ".should")
	}
	return is(n, "throw_statement") && is(firstPart(n), "new_expression")
}

func isScriptSkip(n syntax.Node) bool {
	switch n.Kind() {
	case "member_expression":
		return scriptSkip.MatchString(n.Field("property").Text()) && scriptRunner.MatchString(dotted(n.Field("object")))
	case "object_pattern": // Vitest hands each test a function that skips it.
		return holdsName(n, "skip") && is(n.Parent(), "formal_parameters", "required_parameter")
	case "subscript_expression":
		return n.Field("index").IsString() && scriptRunner.MatchString(dotted(n.Field("object")))
	case "function_declaration", "function_expression":
		return scriptGlobal.MatchString(n.Field("name").Text())
	case "assignment_expression", "variable_declarator":
		return is(cmp.Or(n.Field("right"), n.Field("value")), "function_expression", "arrow_function") &&
			scriptGlobal.MatchString(dotted(firstPart(n)))
	case "call_expression":
		callee, arguments := dotted(n.Field("function")), parts(n.Field("arguments"))
		first := cmp.Or(arguments...)
		return scriptSkipCall.MatchString(callee) && (first.IsString() || len(arguments) > 1) ||
			callee == "pending" && len(arguments) < 2 && (first.IsZero() || first.IsString()) ||
			strings.HasSuffix(callee, ".each") && is(first, "array") && len(parts(first)) == 0 ||
			strings.HasSuffix("."+callee, ".process.exit") && (first.IsZero() || first.Text() == "0") ||
			scriptGroup.MatchString(callee) && slices.ContainsFunc(arguments, hasSkipOption)
	}
	return false
}

func hasSkipOption(argument syntax.Node) bool {
	return is(argument, "object") && slices.ContainsFunc(parts(argument), func(option syntax.Node) bool {
		return scriptSkip.MatchString(unquoted(cmp.Or(option.Field("key"), option.Field("name"), option).Text()))
	})
}
