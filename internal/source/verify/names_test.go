package verify_test

import (
	"slices"
	"strings"
	"testing"

	"sotto/internal/source/syntax"
	"sotto/internal/source/verify"
	"sotto/review"
)

// verifier is shared, so that each grammar is loaded once.
var verifier = verify.Verifier{Parser: syntax.NewParser("")}

// passage reads a file in which "@" marks the line that a finding is about.
func passage(path, source string) review.Passage {
	lines := strings.Split(source, "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "@") })
	lines[at] = strings.Replace(lines[at], "@", "", 1)
	return review.Passage{Path: path, Lines: lines, First: at + 1, Last: at + 1, Whole: true}
}

// sources holds, by a file's name, those for which the answer is yes and those for which it is no.
type sources map[string]struct{ yes, no []string }

func (all sources) check(t *testing.T, ask func(p review.Passage, name string) bool) {
	t.Helper()
	for path, c := range all {
		for _, source := range slices.Concat(c.yes, c.no) {
			name := "x"
			if strings.Contains(source, "$x") {
				name = "$x"
			}
			if want := slices.Contains(c.yes, source); ask(passage(path, source), name) != want {
				tree, _ := verifier.Parser.Parse(t.Context(), path, []byte(strings.Replace(source, "@", "", 1)))
				t.Errorf("want %v in %s:\n%s\n%s", want, path, source, tree.Root)
			}
		}
	}
}

func TestDefines(t *testing.T) {
	sources{
		"a.go": {
			yes: []string{
				"func f() {\n\tx, err := g()\n\tif ok {\n\t\t@g(x)\n\t}\n}",
				"func (s *S) f(a []int, x int) {\n\t@g(x)\n}",
				"func f() {\n\tfor _, x := range xs {\n\t\t@g(x)\n\t}\n}",
				"func f() {\n\t@x()\n}\nfunc x() {}",
				"func f() {\n\t@g(x)\n}\nconst (\n\tw = iota\n\tx\n)",
				"import (\n\t\"fmt\"\n\n\t\"some/x/v2\"\n)\n@var a x.T",
				"import x \"some/y\"\n@var a = x.F()",
				"func f() {\n\tswitch x := a.(type) {\n\tcase int:\n\t\t@g(x)\n\t}\n}",
				"func f(x int) {\n\t@g()\n\tg(x)\n}",
			},
			no: []string{
				"func f() {\n\t@g(x)\n\tx := 1\n}",
				"func f() {\n\t@x := x + 1\n}",
				"func f() {\n\tif ok {\n\t\tx := 1\n\t}\n\t@g(x)\n}",
				"func g(x int) {\n}\nfunc f() {\n\t@g(x)\n}",
				"func f() {\n\tfor x := range xs {\n\t}\n\t@g(x)\n}",
				"func f() {\n\tfor x = range xs {\n\t\t@g(x)\n\t}\n}",
				"func f(g func(x int)) {\n\t@g(x)\n}",
				"func (s S) x() {\n\t@x()\n}",
				"func f(x int) {\n\t@g(a.x)\n}",
				"import \"x/rand\"\n@var a = x.F()",
				"import y \"some/x\"\n@var a = x.F()",
				"// var x = 1\nvar s = `\nvar x = 1\n`\n@var a = x",
				"func g(x int) { ) ]\n@g(x)\n}",
			},
		},
		"a.py": {
			yes: []string{
				"import y as x\n@x.f()",
				"import x.y\n@x.y.f()",
				"from a import (\n  b,\n  x,\n)\n@f(x)",
				"class A:\n  def f(self):\n    @g(x)\nx = 1",
				"def f():\n  with open(p) as x:\n    pass\n  @g(x)",
				"async def f(a, *, x: int = 1):\n  @g(f'{x}')",
				"a, (b, x) = g()\n@g(x)",
				"@a = [x for x in xs]",
				"try:\n  import x\nexcept ImportError:\n  x = None\n@g(x)",
				"if a:\n  x = 1\nelif b:\n  raise E\nelse:\n  x = 2\n@g(x)",
				"x = 0\ndef f():\n  global x\n  @x += 1",
				"class A:\n  def x(self): pass\n  def f(self):\n    @self.x()",
				"\ufeffimport x\r\n@x.f()\r",
			},
			no: []string{
				"import x as y\n@g(x)",
				"import a.x\n@g(x)",
				"from x import y\n@g(x)",
				"@x()\ndef x():\n  pass",
				"def f():\n  a = [x for x in xs]\n  @g(x)",
				"def f(a: Dict[str, x]):\n  @g(x)",
				"try:\n  f()\nexcept E as x:\n  pass\n@g(x)",
				"class A:\n  def x(self):\n    pass\n  def f(self):\n    @x()",
				"x = 1\nclass A:\n  def f(self):\n    @g(self.x)",
				"if a:\n  x = 1\n@g(x)",
				"try:\n  x = f()\nexcept E:\n  pass\n@g(x)",
				"x = 0\ndef f():\n  @x += 1",
				"x = 0\ndef f():\n  @g(x)\n  x = 1",
				"x = 0\ndel x\n@g(x)",
				"class x:\n  @a = x",
				"x: int\n@g(x)",
				"\"\"\"\nx = 1\n\"\"\"\ng(x=1)\n@g(x)",
			},
		},
		"a.tsx": {
			yes: []string{
				"function f() {\n  @g(x)\n}\nexport const x = 1",
				"import { a, b as x } from 'b'\n@g(<x.A />)",
				"import type x from 'b'\n@let a: x",
				"for (let x = 0; x < n; x++) {\n  @g({x})\n}",
				"const f = ({a: [x] = []}: P) => {\n  @g(x)\n}",
				"@a.map(x => x.b)",
			},
			no: []string{
				"for (const x of xs) {\n}\n@g(x)",
				"import { x as y } from 'b'\n@g(x)",
				"const {x: a} = b as x\n@g(x)",
				"@g(x)\nconst x = 1",
				"class A {\n  x() {}\n  f() {\n    @x()\n  }\n}",
				"type F = (x: number) => void\n@g(x)",
				"const a = {x() {}}\n@x()",
			},
		},
		"A.java": {
			yes: []string{
				"class A {\n  void f() {\n    @g(x);\n  }\n  private int x = 1;\n}",
				"import a.b.x;\nclass A {\n  @x a;\n}",
				"class A {\n  void f() {\n    for (int x : xs)\n      @g(x);\n  }\n}",
			},
			no: []string{
				"import a.x.B;\nclass A {\n  @x a;\n}",
				"class A {\n  int x;\n  void f() {\n    @x();\n  }\n}",
				"class A {\n  void g(int x) {}\n  void f() {\n    @g(x);\n  }\n}",
			},
		},
		"a.rs": {
			yes: []string{
				"use a::{b, c::x};\nfn f() {\n  @x::g();\n}",
				"fn f() {\n  if let Some(x) = a {\n    @println!(\"{}\", x);\n  }\n}",
			},
			no: []string{
				"use x::a;\nfn f() {\n  @x();\n}",
				"fn x() {}\nmod tests {\n  @fn f() { x() }\n}",
				"impl A {\n  fn x() {}\n  @fn f() { x() }\n}",
			},
		},
		"a.c": {
			yes: []string{"#define x 1\n@int a = x;", "int *f(char *x[]) {\n  @g(x);\n}", "int x(void);\n@int f() { x(); }"},
			no:  []string{"int g(int x);\n@int a = x;", "struct s { int x; };\n@int a = x;", "@int f() { x(); }\nint x() {}"},
		},
		"a.cpp": {
			yes: []string{
				"class A {\n  @int f() { return x; }\n  int x;\n};",
				"void f() {\n  for (auto &x : xs)\n    @g(x);\n}",
			},
			no: []string{"namespace n { int x; }\n@int a = x;"},
		},
		"A.cs": {
			yes: []string{"class A {\n  @int F() => x;\n  int x { get; }\n}", "foreach (var x in xs)\n  @G(x);"},
			no:  []string{"class A {\n  void G(int x) {}\n  @int F() => x;\n}"},
		},
		"a.php": {
			yes: []string{"<?php\nfunction f($x) {\n  @g($x);\n}", "<?php\nuse A\\x;\nfunction f() {\n  @new x();\n}"},
			no:  []string{"<?php\n$x = 1;\nfunction f() {\n  @g($x);\n}"},
		},
		"a.rb": {
			yes: []string{
				"def f(x: 1)\n  a.each do |b|\n    @g(x)\n  end\nend",
				"class A\n  def f\n    @x\n  end\n  def x; end\nend",
			},
			no: []string{"x = 1\ndef f\n  @g(x)\nend", "a.each { |x| }\n@g(x)"},
		},
		"a.kt": {
			yes: []string{"fun f(x: Int) {\n  @g(x)\n}", "fun f() {\n  @g(x)\n}\nval x = 1", "import a.x\n@val b = x()"},
			no:  []string{"fun g(x: Int) {}\nval a = x\nfun f() {\n  @g(x)\n}", "import a.x as y\n@val b = x()"},
		},
	}.check(t, func(p review.Passage, name string) bool { return verifier.Defines(t.Context(), p, name) })
}

func TestUses(t *testing.T) {
	sources{
		"a.go": {
			yes: []string{
				"@import \"a/x\"\nfunc f() { x.G() }",
				"func f() {\n\t@x := 1\n\tdefer func() { g(x) }()\n}",
				"func f(x int) {\n\t@g()\n\tg(T{a: x})\n}",
			},
			no: []string{
				"func f() {\n\t@x := 1\n\tx = 2\n\tx++\n\tg(a.x, T{x: 1}, \"x\") // x\n}",
				"@func f(x int) {\n\tfor x := range xs {\n\t\tg(x)\n\t}\n}\nfunc g(x int) { g(x) }",
				"func f() {\n\tx := g()\n\tg(x)\n\t@x = g()\n}",
				"@func x() { x() }",
			},
		},
		"a.py": {
			yes: []string{
				"@import x\ndef f():\n  return f'{x.a}'",
				"class A:\n  @def x(self): pass\n  def f(self):\n    self.x()",
			},
			no: []string{
				"@import x\ndef f(x):\n  return x",
				"@x = 1\nx = 2\ng(x)",
				"@def f(x):\n  g(x=1)\n  self.x = 2",
				"@import x\nfrom x import y",
			},
		},
		"a.tsx": {
			yes: []string{"@import x from 'a'\nexport { x }", "@const x = 1\ng(`${x}`)"},
			no: []string{
				"@const x = 1\ng({x: 1}, <a x='1' />)",
				"class A {\n  @x = 1\n  f() { this.x = 2 }\n}",
			},
		},
		"A.java": {
			yes: []string{"class A {\n  @int x;\n  int f(int x) { return this.x; }\n}"},
			no:  []string{"class A {\n  @int x;\n  void f(int x) { this.x = x; }\n}"},
		},
	}.check(t, func(p review.Passage, name string) bool { return verifier.Uses(t.Context(), p, name) })
}

func TestAHunkDefinesOnlyWhatItShowsToBeInScope(t *testing.T) {
	sources{
		"a.py": {yes: []string{"  x = 1\n  if a:\n    @g(x)"}, no: []string{"  x = 1\n\ndef f():\n  @g(x)"}},
		"a.go": {
			yes: []string{"func f(x int) {\n\t@g(x)"},
			no:  []string{"\tx := 1\n}\n\nfunc f() {\n\t@g(x)", "\t@g(x)\n\tx := 1"},
		},
	}.check(t, func(p review.Passage, name string) bool {
		p.Whole = false
		return verifier.Defines(t.Context(), p, name)
	})
}
