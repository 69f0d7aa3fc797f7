package references_test

import (
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

func TestFilesThatNoLongerParse(t *testing.T) {
	const (
		object = "{\n  \"a\": 1\n}\n"
		goFile = "package a\n"
		class  = "class A {}\n"
	)
	// A message is part of the evidence. With none, there must be no finding.
	cases := []struct{ path, before, after, message string }{
		{"comma.json", object, "{\n  \"a\": 1,\n}\n", "line 3"},
		{"new.json", "", "{\"a\": }\n", "line 1"},
		{"package.json", object, "{\n  // No.\n  \"a\": 1\n}\n", "line 2"},
		{"sub/tsconfig.json", object, "{\n  // Yes.\n  \"a\": 1\n  \"b\": 1\n}\n", "line 4"},
		{"indent.yaml", "a: 1\n", "a: 1\n---\nb:\n  c: 1\n d: 2\n", "YAML"},
		{".github/workflows/ci.yml", "a: 1\n", "a: ${{ b }}\nc: \"{{ d }}\"\n  e: f\n", "YAML"},
		{"twice.toml", "a = 1\n", "a = 1\na = 2\n", "already"},
		{"open.toml", "a = 1\n", "a = 1\nb = \"x\n", "line 2"},
		{"go/a.go", goFile, goFile + "func f() {\n", "EOF"},
		{"colon.py", "x = 1\n", "def f(a)\n    return a\n", "no colon"},
		{"paren.py", "x = 1\n", "x = f(1,\ny = 2\n", "never closed"},
		{"indent.py", "x = 1\n", "x = 1\n    y = 2\n", "no block starts"},
		{"dedent.py", "x = 1\n", "if y:\n    a = 1\n  b = 2\n", "no outer block"},
		{"empty.py", "x = 1\n", "def f():\nx = 1\n", "block is missing"},
		{"string.py", "x = 1\n", "x = 'a\ny = 2\n", "not closed"},
		{"operand.py", "x = 1\n", "x = 1 +\ny = 2\n", "ends in"},
		{"brace.js", "f()\n", "function f() {\n  if (a) {\n}\n", "never closed"},
		{"value.ts", "f()\n", "const a = ;\n", "cannot follow"},
		{"comma.js", "f()\n", "const a = {\n  b: 1\n  c: 2,\n}\n", "`,` is missing"},
		{"Semicolon.java", class, "class A {\n  void f() {\n    int a = 1\n    g(a);\n  }\n}\n", "`;` is missing"},
		{"extra.rs", "fn f() {}\n", "fn f() {\n}\n}\n", "closes nothing"},
		{"let.rs", "fn f() {}\n", "fn f() {\n    let a = 1\n    g(a);\n}\n", "`;` is missing"},
		{"end.rb", "a = 1\n", "def f\n  if a\n    b\nend\n", "`end` is missing"},
		{"tags.yml", "a: v={{version}}\nb:\n  c: 1\n", "a: v={{version}}\nb:\n  c: 1\n d: 2\n", "YAML"},
		{"assign.py", "x = 1\n", "def f(a):\n    if a = 1:\n        return a\n", "`=` should be `==`"},
		{"and.py", "x = 1\n", "if a && b:\n    pass\n", "should be `and`"},
		{"elif.py", "x = 1\n", "if a:\n    pass\nelse if b:\n    pass\n", "should be `elif`"},
		{"typo.py", "x = 1\n", "def f(a):\n    retrun a\n", "should be `return`"},
		{"parameters.py", "x = 1\n", "def f(a b):\n    pass\n", "`,` is missing"},
		{"try.py", "x = 1\n", "def f():\n    try:\n        g()\nx = 1\n", "has no `except`"},
		{"else.py", "x = 1\n", "if a:\n    b()\nc()\nelse:\n    d()\n", "continues no statement"},
		{"tab.py", "x = 1\n", "if a:\n    b()\n\tc()\n", "tabs and spaces"},
		{"typo.ts", "f()\n", "cosnt a = 1;\n", "should be `const`"},
		{"inline.ts", "f()\n", "f({ a: 1 b: 2 });\n", "`,` is missing"},
		{"Inline.java", class, "class A {\n  int a = f(b c);\n}\n", "`,` is missing"},
		{"default.py", "x = 1\n", "def f(a=1, b):\n    pass\n", "no default follows"},
		{"named.py", "x = 1\n", "f(a=1, b)\n", "no name follows"},
		{"docstring.py", "x = 1\n", "def f():\n    \"\"\"Says.\n    return 1\n", "line 2: a string is not closed"},
		{"tag.jsx", "f()\n", "const a = <p>b</div>;\n", "`</div>` closes `<p>`"},
		{"template.js", "f()\n", "const a = `b;\nf(a);\n", "not closed"},
		{"string.rs", "fn f() {}\n", "fn f() {\n    let a = \"b;\n}\n", "not closed"},
		{"extra.rb", "a = 1\n", "def f\n  a\n  end\nend\n", "closes nothing"},
		{"marker.py", "x = 1\n", "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> b\n", "conflict"},

		{"tsconfig.json", object, "{\n  \"a\": 1,\n}\n", ""},
		{"commented.json", object, "{\n  // Why.\n  \"a\": 1,\n}\n", ""},
		{"lines.json", "{}\n", "{}\n{}\n", ""},
		{"marked.json", object, "\ufeff{\r\n  \"a\": 2\r\n}\r\n", ""},
		{"filled.json", object, "{\n  \"a\": ${PORT}\n}\n", ""},
		{"already.json", "{a\n", "{b\n", ""},
		{"tests/fixtures/a.json", object, "{\n", ""},
		{"tests/invalid_config.yaml", "a: 1\n", "a: [\n", ""},
		{"chart/values.yaml", "a: 1\n", "{{- if .Values.a }}\na: 1\n{{- end }}\n", ""},
		{"tagged.yaml", "a: b-{{ c }}\n", "a: b-{{ c }}\nd: {{ e }}-f\n", ""},
		{"deep.yaml", "", strings.Repeat("- ", 10_001) + "a\n", ""},
		{"clauses.py", "x = 1\n", "try: a\nexcept* A: b\nelse:\n  for a in b:\n    c\n  else: d\nfinally: e\n", ""},
		{"types.js", "f()\n", "import { type A } from 'a'\n", ""},
		{"order.py", "x = 1\n", "def f(a=1, /, *b: int, c):\n    g(a=1,  # Why.\n      *b, **c)\n", ""},
		{"tags.tsx", "f()\n", "const a = <><A.B<C>>d</A.B></>;\n", ""},
		{"later.yaml", "a: 1\n", "%YAML 1.2\n---\na: !Ref [http://b?c, \"\\/\"]\n---\nb: 1\n", ""},
		{"later.toml", "a = 1\n", "a = {\n  b = 1,\n}\n", ""},
		{"later/a.go", goFile, goFile + "func (T) M[P any]() {}\n", ""},
		{"later/go.mod", "", "module later\n\ngo 1.99\n", ""},
		{"later.py", "x = 1\n", "lazy import json\nclass A[T = int]:\n    pass\n", ""},
		{"layout.py", "x = 1\n", "x = 1 + \\\n    2\nif x: y = (1 +\n  2)\n  # Odd.\nz = '''\n a\n''' \\\n  'b'\n", ""},
		{"later.ts", "f()\n", "export type * from 'a'\ninterface A<in out T> {\n  (): void\n  <U>(u: U): void\n}\n", ""},
		{"flow.js", "f()\n", "function f(a: ?string): {| b: number |} {}\n", ""},
		{"Later.java", class, "import module java.base;\nclass A {\n  A() {\n    int a = 1;\n    super();\n  }\n}\n", ""},
		{"later.rs", "fn f() {}\n", "unsafe extern \"C\" {\n    pub safe fn f();\n}\n", ""},
		{"macro.c", "int a;\n", "BEGIN(a) {\n", ""},
	}
	before, after := map[string]string{}, map[string]string{}
	for _, c := range cases {
		if after[c.path] = c.after; c.before != "" {
			before[c.path] = c.before
		}
	}
	result := run(t, before, after)
	findings := byPath(result)
	for _, c := range cases {
		f, found := findings[c.path]
		if said := f.Title + " " + f.Evidence; found != (c.message != "") || !strings.Contains(said, c.message) {
			t.Errorf("%s: got %q, want %q", c.path, said, c.message)
		}
	}
	expect.Equal(t, "the line of the indentation", findings["indent.py"].StartLine, 2)
	expect.Contains(t, strings.Join(result.Warnings, ""), "flow.js (it has an error, or syntax that the grammar lacks)")
}
