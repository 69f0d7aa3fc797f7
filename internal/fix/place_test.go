package fix

import (
	"strings"
	"testing"

	"sotto/internal/source/syntax"
	"sotto/internal/testbed/expect"
)

func TestRustsTestsAreToldFromItsCode(t *testing.T) {
	t.Parallel()
	const (
		code     = "//! Doubles.\n\n#[cfg(not(test))]\nconst A: &str = \"#[test] }\";\n\nfn double(n: i32) -> i32 { n * n }\n"
		module   = "\n#[cfg(test)]\n// Its tests.\nmod tests {\n    #[test]\n    fn two() {}\n}\n"
		test     = "#[test]\nfn three() {}"
		indented = "\n    #[test]\n    fn three() {}\n"
	)
	ctx, parser := t.Context(), syntax.NewParser("")
	items := func(content string) []rustItem { return rustItems(ctx, parser, "src/m.rs", content) }
	for before, want := range map[string]string{
		code + module: code + strings.TrimSuffix(module, "}\n") + indented + "}\n",
		code:          code + "\n#[cfg(test)]\nmod unit_tests {\n    use super::*;\n" + indented + "}\n",
	} {
		at, text := placeTest(ctx, parser, "src/m.rs", before, test)
		tested := before[:at] + text + before[at:]
		expect.Equal(t, "with the test", tested, want)
		expect.Equal(t, "the code", rustTexts(items(tested), false), rustTexts(items(before), false))

		unfixed := withRustTestsOf(items(before), items(strings.Replace(tested, "n * n", "n * 2", 1)))
		expect.Equal(t, "without the fix", strings.Fields(unfixed), strings.Fields(tested))
	}
}

func TestAJavaTestGoesInsideItsClass(t *testing.T) {
	t.Parallel()
	const class = "class MTest {\n    @Test void two() {}\n}\n"
	at, text := placeTest(t.Context(), nil, "MTest.java", class, "@Test void three() {}\n")
	expect.Equal(t, "the file", class[:at]+text+class[at:],
		"class MTest {\n    @Test void two() {}\n\n    @Test void three() {}\n}\n")
}
