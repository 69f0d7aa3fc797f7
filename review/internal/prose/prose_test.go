package prose_test

import (
	"testing"

	"sotto/review/internal/prose"
)

func isProse(suggestion, code string) bool {
	return prose.IsRemark(suggestion, code, "Default to nil.") || prose.Replaces(suggestion, code, code)
}

func TestWordsAreProse(t *testing.T) {
	for _, suggestion := range []string{
		"N/A", "n/a.", "`N/A`", "None", "(none needed)", "-", "TODO", "No change needed", "See above", "<remove>",
		"Remove this", "remove (unused)", "Use RATE instead of 2.", "use fee = total * RATE", "Fix: fee = total * RATE",
		"Change fee = total * 2 to fee = total * RATE", "Don't double it, it's fee = total",
		"fee = total * RATE instead", "fee = total * RATE.", "fee should be total * RATE",
		"fee = total * RATE\nThis keeps it in step", "fee = total * RATE (the one in settings)",
		"set fee = total * RATE", "multiply total by RATE (not 2)", "fee = rate from settings",
		"fee = total * 2 with tax on top", "missing RATE in fee = total * 2",
		"# fee = total * RATE", "// Multiply by RATE", "Verwende hier fee = total * RATE", "应改为 fee = total * RATE",
	} {
		if !isProse(suggestion, "fee = total * 2") {
			t.Errorf("%q passes for code", suggestion)
		}
	}
}

func TestCodeIsNot(t *testing.T) {
	for _, c := range [][2]string{
		{"fee = total * 2", "# Use the rate, as it should be.\nfee = total * RATE  # not the old one"},
		{"fee = total * 2", "if not total:\n    raise ValueError(f'the total should be set.')\nfee = total * 2"},
		{"0", "nil"},
		{"None", "[]"},
		{`"x"`, `"unknown"`},
		{"a", "not a"},
		{"a = f()", "local a = f()"},
		{"f(a)", "for item in items:\n    with lock as held:\n        f(item) if item is not None else g()"},
		{"f(a)", "raise Failed(a) from cause"},
		{"save(a)", "return unless valid\nsave a"},
		{"free(p);", "delete p;"},
		{"use a::b", "use a::c"},
		{"var name = f();", "String name = f();"},
		{"f(a)", "check(a)\nthis.f(a)"},
		{"f(a)", "try {\n  f(a)\n} catch (Exception e) {\n}"},
		{"TRUNCATE a", "DELETE FROM a WHERE b IS NOT NULL"},
		{"COPY a .", "ADD a b"},
		{"apt-get install curl", "apt-get install -y curl git"},
		{"// Return one", "// Return the first one."},
		{"Returns a list of items.", "Returns the items, which must be sorted."},
		{"<p>{a}</p>", "<p>Save the file.</p>"},
		{`t("a")`, `t("保存")`},
		{"runs-on: a", "runs-on: b\nneeds: [build]"},
	} {
		if isProse(c[1], c[0]) {
			t.Errorf("%q for %q passes for prose", c[1], c[0])
		}
	}
}
