package guard

import (
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
)

// These match names, as dotted writes them.
var (
	pythonAssert = regexp.MustCompile(
		`(^|\.)(_?(assert|check_|verify_|expect_)\w*|(pytest|self)\.(warns|fail\w*)|raises)$`)
	pythonSkip = regexp.MustCompile(`(^|\.)((mark|pytest|unittest)\.(skip\w*|xfail|importorskip|exit)|os\._exit)$|` +
		`^(skipTest|SkipTest|expectedFailure|__test__|load_tests)$`)
	pythonSkipDecorator = regexp.MustCompile(`^(skip\w*|xfail)\b`)
	pythonTestName      = regexp.MustCompile(`^[Tt]est[\w.]*$`)
)

func visitPython(o *outline, n syntax.Node) {
	switch {
	case isPythonAssertion(n):
		o.asserts = append(o.asserts, chainOf(n))
	case isPythonSkip(n):
		o.skips = append(o.skips, spanOf(n))
	case is(n, "function_definition", "class_definition"):
		o.addPythonDefinition(n)
	case is(n, "delete_statement"):
		n.Walk(func(target syntax.Node) bool {
			o.addPythonRebinding(n, target)
			return is(target, "delete_statement", "expression_list", "tuple")
		})
	case is(n, "assignment") && is(n.Field("right"), "none", "lambda"):
		o.addPythonRebinding(n, n.Field("left"))
	}
}

func isPythonAssertion(n syntax.Node) bool {
	return is(n, "assert_statement") || is(n, "call") && pythonAssert.MatchString(dotted(n.Field("function"))) ||
		is(n, "raise_statement") && strings.HasPrefix(dotted(firstPart(n)), "AssertionError")
}

func isPythonSkip(n syntax.Node) bool {
	switch n.Kind() {
	case "identifier", "attribute":
		return pythonSkip.MatchString(dotted(n))
	case "decorator":
		return pythonSkipDecorator.MatchString(dotted(firstPart(n)))
	case "except_clause":
		return holdsName(firstPart(n), "AssertionError") && !is(firstPart(n), "block")
	case "call":
		callee := dotted(n.Field("function"))
		onImport := is(n.Parent().Parent(), "module")
		return callee == "skip" || callee == "xfail" || onImport && (callee == "exit" || callee == "sys.exit") ||
			strings.HasSuffix(callee, "suppress") && holdsName(n.Field("arguments"), "AssertionError")
	}
	return false
}

func (o *outline) addPythonDefinition(n syntax.Node) {
	name, isFunction := n.Field("name").Text(), is(n, "function_definition")
	prefix, class, collected := pythonScope(n)
	if !collected || isFunction && !strings.HasPrefix(name, "test") {
		return
	}
	o.defined[prefix+name]++
	if is(n.Parent(), "decorated_definition") {
		n = n.Parent()
	}
	isFixture := slices.ContainsFunc(n.Children(), func(d syntax.Node) bool {
		return is(d, "decorator") && strings.HasSuffix(strings.TrimSuffix(dotted(firstPart(d)), "()"), "fixture")
	})
	if isFunction && !isFixture {
		inherits := slices.ContainsFunc(parts(class.Field("superclasses")), func(base syntax.Node) bool {
			return strings.Contains(base.Text(), "Test")
		})
		o.tests = append(o.tests, test{span: spanOf(n), name: prefix + name, inherits: inherits})
	}
}

// addPythonRebinding counts a statement that takes a test's name away from it as a second definition.
func (o *outline) addPythonRebinding(statement, target syntax.Node) {
	if prefix, _, collected := pythonScope(statement); collected && pythonTestName.MatchString(dotted(target)) {
		o.defined[prefix+dotted(target)]++
	}
}

// pythonScope returns the classes around a node, as "A.B.", the innermost of them, and whether a runner looks for
// tests there.
func pythonScope(n syntax.Node) (prefix string, class syntax.Node, collected bool) {
	for p := n.Parent(); !p.IsZero(); p = p.Parent() {
		if !is(p, "class_definition", "function_definition") {
			continue
		}
		name := p.Field("name").Text()
		if !strings.Contains(name, "Test") && !strings.Contains(name, "Mixin") && len(parts(p.Field("superclasses"))) == 0 ||
			is(p, "function_definition") {
			return "", syntax.Node{}, false
		}
		if prefix = name + "." + prefix; class.IsZero() {
			class = p
		}
	}
	return prefix, class, true
}
