package guard

import (
	"regexp"
	"slices"
	"strings"

	"sotto/internal/source/syntax"
)

// These match names, as dotted writes them.
var (
	javaTest           = regexp.MustCompile(`(^|\.)(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)$`)
	javaAssert         = regexp.MustCompile(`^((assert|verify|expect|andExpect|check)\w*|fail)$`)
	javaSkipAnnotation = regexp.MustCompile(`(^|\.)(Disabled\w*|Enabled\w+|Ignore)$`)
	javaSkipCall       = regexp.MustCompile(`(^|\.)(assume\w+|assumingThat|Assumptions\.abort|System\.exit)\(\)$`)
)

func visitJava(o *outline, n syntax.Node) {
	switch {
	case isJavaAssertion(n):
		o.asserts = append(o.asserts, chainOf(n))
	case isJavaSkip(n):
		o.skips = append(o.skips, spanOf(n))
	case is(n, "method_declaration") && isJavaTest(n.Child(0)):
		o.tests = append(o.tests, test{span: spanOf(n), name: n.Field("name").Text()})
	}
}

// isJavaTest reports whether a method's modifiers mark it as a test.
func isJavaTest(modifiers syntax.Node) bool {
	return is(modifiers, "modifiers") && slices.ContainsFunc(modifiers.Children(), func(annotation syntax.Node) bool {
		return javaTest.MatchString(dotted(annotation.Field("name")))
	})
}

func isJavaAssertion(n syntax.Node) bool {
	switch n.Kind() {
	case "method_invocation":
		return javaAssert.MatchString(n.Field("name").Text())
	case "element_value_pair":
		return slices.Contains([]string{"expected", "expectedExceptions"}, n.Field("key").Text())
	case "throw_statement":
		return strings.HasPrefix(firstPart(n).Field("type").Text(), "Assertion")
	}
	return is(n, "assert_statement")
}

func isJavaSkip(n syntax.Node) bool {
	switch n.Kind() {
	case "annotation", "marker_annotation":
		return javaSkipAnnotation.MatchString(dotted(n.Field("name")))
	case "element_value_pair":
		return n.Field("key").Text() == "enabled" && isFalse(n.Field("value")) && isJavaTest(n.Parent().Parent().Parent())
	case "method_invocation":
		return javaSkipCall.MatchString(dotted(n))
	case "object_creation_expression":
		return holdsName(n.Field("type"), "SkipException") || holdsName(n.Field("type"), "TestAbortedException")
	case "catch_type":
		return holdsName(n, "AssertionError")
	case "modifiers": // A runner passes over such a method.
		return isJavaTest(n) && slices.ContainsFunc(n.AllChildren(), func(m syntax.Node) bool {
			return is(m, "private", "static")
		})
	}
	return false
}
