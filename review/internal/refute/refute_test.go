package refute_test

import (
	"slices"
	"strings"
	"testing"

	"sotto/review/internal/refute"
)

func TestChangesNothing(t *testing.T) {
	for _, c := range []struct {
		suggestion, fix string
		want            bool
	}{
		{"return a - b", "Correct the sign.", true},
		{"", "Replace `a - b` with `a - b`.", true},
		{"", "Change 'a' to 'a' to mend it", true},
		{"return a + b", "Replace `a - b` with `a + b`.", false},
		{"", "Check the sign.", false},
		{"return a - b", "Indent it less.", false},
		{"return a - b", "Move it out of the loop.", false},
		{"", "Change `b` to `b` + 1.", false},
		{"", "Replace 'Hi ${name}' with `Hi ${name}`.", false},
		{"", "Replace `a` with `a`, and `b` with `c`.", false},
	} {
		if got := refute.ChangesNothing("\treturn a - b", c.suggestion, c.fix); got != c.want {
			t.Errorf("%q, %q: %v", c.suggestion, c.fix, got)
		}
	}
}

func TestCalledUndefined(t *testing.T) {
	for _, c := range [][3]string{
		{"a.py", "`total` is not defined.", "total"},
		{"a.py", "The load() function is never imported", "load"},
		{"a.go", "Undefined variable: 'total'. It will not compile.", "total"},
		{"a.go", "The variable total is undefined in this scope.", "total"},
		{"a.js", "total is not declared anywhere", "total"},
		{"a.js", "total is undefined.", ""},
		{"a.py", "total is not defined when the list is empty.", ""},
		{"a.py", "self.total is not defined.", ""},
		{"a.py", "The attribute `total` is not defined.", ""},
		{"a.c", "For a negative shift the result is undefined.", ""},
	} {
		if got := refute.CalledUndefined(c[0], c[1]); got != c[2] {
			t.Errorf("%s, %q: %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

// Each source is asked whether x is defined at the line that has USE.
func TestDefined(t *testing.T) {
	for want, sources := range map[bool][]string{
		true: {
			"func f() {\n\tx, err := g()\n\tif ok {\n\t\tUSE",
			"func (s *S) f(a []int, x int) {\n\tUSE",
			"func f() {\n\tfor _, x := range xs {\n\t\tUSE",
			"func f() {\n\tUSE\n}\nfunc x() {}",
			"import (\n\t\"fmt\"\n\n\t\"some/x\"\n)\nfunc f() {\n\tUSE",
			"import x \"some/y\"\nUSE",
			"export const x = 1\r\nfunction f() {\r\n  USE",
			"import { a, x } from 'b'\nUSE",
			"for (let x = 0; x < n; x++) {\n  USE",
			"class A {\n  private int x = 1;\n  void f() {\n    USE",
			"import y as x\nUSE",
			"from a import b, x\nUSE",
			"x = 1\nclass A:\n  def f(self):\n    USE",
			"def f():\n  with open(p) as x:\n    pass\n  USE",
			"async def f():\n  x = 1\n  USE",
		},
		false: {
			"func f() {\n\tUSE\n\tx := 1",
			"func f() {\n\tif ok {\n\t\tx := 1\n\t}\n\tUSE",
			"func g(x int) {\n}\nfunc f() {\n\tUSE",
			"func f() {\n\tfor x := range xs {\n\t}\n\tUSE",
			"func f() {\n\tfor x {\n\t\tUSE",
			"func f() {\n\txs := 1\n\tUSE",
			"import \"x/rand\"\nUSE",
			"import (\n\t\"fmt\"\n)\nvar names = []string{\n\t\"x\",\n}\nUSE",
			"for(let x = 0; x < n; x++) {\n}\nUSE",
			"// var x = 1\nUSE",
			"go() // let x go\nUSE",
			"log(\"waiting for x\")\nUSE",
			"const a = b as x\nUSE",
			"import x as y\nUSE",
			"USE\ndef x():\n  pass",
			"def f():\n  a = [x for x in xs]\n  USE",
			"def f(a: Dict[str, x]):\n  USE",
			"try:\n  f()\nexcept E as x:\n  pass\nUSE",
			"class A:\n  def x(self):\n    pass\n  def f(self):\n    USE",
			"class A:\n  x = 1\n  def f(self):\n    USE",
		},
	} {
		for _, source := range sources {
			lines := strings.Split(source, "\n")
			at := slices.IndexFunc(lines, func(l string) bool { return strings.Contains(l, "USE") })
			if refute.Defined("x", lines, at) != want {
				t.Errorf("want %v in:\n%s", want, source)
			}
		}
	}
	if refute.Defined("x", nil, 0) {
		t.Error("defined in no lines")
	}
}
