package verify_test

import (
	"strings"
	"testing"

	"sotto/internal/source/syntax"
)

func TestBreaks(t *testing.T) {
	const (
		python = "def pay(o):\n    if o.open:\n        @fee = o.total * 2\n        o.charge(fee)\n    return o\n"
		golang = "package a\n\nfunc f() {\n\tif ok {\n\t\t@use(p)\n\t}\n}\n"
		macros = "int API f(void) {\n  EACH(a, b) {\n    @g(a);\n  }\n  h(struct s, +);\n}\n"
	)
	for _, c := range []struct {
		path, source string
		good, bad    []string
	}{
		{"a.py", python, []string{
			"        fee = o.total * RATE",
			"        if o.total:\n            fee = 1\n        else:\n            fee = (\n  2)",
		}, []string{
			"        fee = o.total * * RATE",
			"        fee = o.total ? 1 : 2",
			"        o.total * RATE",
			"        print fee",
			"        if o.total:",
			"        if o.total:\n        fee = 1",
			"        fee = 1\n            fee += 1",
			"        fee = 1\n    fee += 1",
			"        if a:\n            fee = 1\n          else:\n            fee = 2",
			"\tfee = 1",
		}},
		{"a.py", "\ufeff@if a:\r\n    b()\r\n", []string{"if not a:"}, []string{"a()", "if not a"}},
		{"a.go", golang, []string{"\t\tif p != nil {\n\t\t\tuse(p)\n\t\t}"}, []string{
			"\t\tif p != nil\n\t\t{\n\t\t\tuse(p)\n\t\t}",
			"\t\tif p != nil {\n\t\tuse(p)\n\t\t}",
			"\t\tif p != nil {\n\t\t\tuse(p)\n\t\t\t}",
			"\t\tuse(p or q)",
		}},
		{"a.go", "package a\n\n@var a = f()\n", []string{"var a = g()"}, []string{"a := f()"}},
		{"a.go", "package a\n\nfunc f() {\n\t@g(1 2)\n}\n", []string{"\tg(1, 2)"}, []string{"\tg(1,, 2)"}},
		{"A.java", "class A {\n  int f() {\n    @return a;\n  }\n}\n", []string{"    return b;"}, []string{"    return b"}},
		{"a.c", macros, []string{"    g(b);", "    if (a)\n      g(a);"}, []string{"    g(a b c;", "    g(a) if a;"}},
		{"a.json", "{\n  @\"a\": 1,\n  \"b\": 2\n}\n", []string{`  "a": 2,`}, []string{`  "a": 2`}},
		{"a.json", "{\n  @\"a\": 1\n}\n", []string{`  "a": 2`}, []string{`  "a": 2,`, `  "a": 2 // Why.`}},
		{"tsconfig.json", "{\n  // Why.\n  @\"a\": 1,\n  \"b\": 2,\n}\n", []string{`  "a": 2,`}, []string{`  "a": 2`}},
		{"a.jsonc", "\ufeff{\r\n  @\"a\": 1 // Why.\r\n}\r\n", []string{`  "a": 2`}, []string{`  a: 2`}},
		{"a.yml", "a:\n  @b: 1\n  c: 2\n", []string{"  b: 2"}, []string{"  b: 2\n   d: 3", "  b: [2"}},
		{"a.toml", "@a = 1\n", []string{`a = "b"`}, []string{"a = b"}},
		{"a.sh", "@rm $a\n", []string{`rm "$a"`}, nil},
	} {
		for want, replacements := range map[bool][]string{false: c.good, true: c.bad} {
			for _, replacement := range replacements {
				if verifier.Breaks(t.Context(), passage(c.path, c.source), replacement) != want {
					t.Errorf("want %v for %q in:\n%s", want, replacement, c.source)
				}
			}
		}
	}
}

func TestWithoutTheWholeTreeTheReplacedLinesAreParsedAlone(t *testing.T) {
	for _, c := range []struct {
		path, source, good, bad string
		whole                   bool
	}{
		{"a.go", "\t\tb)\n\t}\n\t@if n > max {\n\t\treturn", "\tif n >= max {", "\tif n => max {", false},
		{"a.py", "      b)\n  @if a:", "  if not a:", "  if !a:", false},
		{"a.php", "  @$a = f();", "  $a = g();\n  h($a);", "  $a = g() h();", false},
		{"a.py", "@a = 1" + strings.Repeat("\n", syntax.MaxBytes), "a = 2", "a = = 2", true},
	} {
		p := passage(c.path, c.source)
		p.Whole = c.whole
		if verifier.Breaks(t.Context(), p, c.good) || !verifier.Breaks(t.Context(), p, c.bad) {
			t.Errorf("%q should be accepted, and %q not", c.good, c.bad)
		}
	}
}
