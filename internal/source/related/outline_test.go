package related_test

import (
	"strings"
	"testing"

	"sotto/internal/source/related"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

func outlineOf(path, section, diff string) related.Outline {
	h := models.Hunk{Section: section}
	for line := range strings.SplitSeq(diff, "\n") {
		h.Lines = append(h.Lines, models.Line{Kind: models.LineKind(line[0]), Text: line[1:]})
	}
	return related.NewOutliner().Outline(path, h)
}

func TestOnlyWhatCannotMatterIsATrifle(t *testing.T) {
	for _, c := range []struct {
		path, section, diff string
		want                related.TrivialKind
	}{
		{"a.go", "", "-x:=f( 1 )\n+x := f(1)\n+", related.WhiteSpace},
		{"a.go", "", "-x := \"a b\"\n+x := \"ab\"", ""},
		{"a.go", "", "-f() // old\n+f() // new\n+/* more */", related.Comments},
		{"a.go", "", "-u := \"http://a\"\n+u := \"http://b\"", ""},
		{"a.go", "", "-check()\n+// check()", ""},
		{"a.go", "", "-//go:build linux\n+//go:build windows", ""},
		{"a.go", "import (", " \t\"os\"\n+\tx \"a/b\"\n )", related.Imports},
		{"a.go", "", "-import \"os\"\n+import (\n+\t\"io\"\n+\t\"os\"\n+)", related.Imports},
		{"a.go", "import (", " )\n func f() string {\n-\treturn \"a\"\n+\treturn \"b\"", ""},
		{"a.py", "", "+from a import (\n+    b,\n+)\n+import os", related.Imports},
		{"a.py", "", "-import os\n+import os; os.remove(x)", ""},
		{"a.py", "", " if a:\n     b()\n-    c()\n+c()", ""},
		{"a.js", "", "+const { a } = require('a');\n+import b from 'b';", related.Imports},
		{"a.js", "", "+require('a').run();", ""},
		{"a.yaml", "", "-  a: 1\n+a: 1", ""},
		{"a.txt", "", "-a \n+a\n+", related.WhiteSpace},
	} {
		expect.Equal(t, c.diff, outlineOf(c.path, c.section, c.diff).Only, c.want)
	}
}

func TestOutlineNames(t *testing.T) {
	got := outlineOf("a.go", "func Total(n int) int {",
		"-\tsum = n\n+\tsum = scale(n) // rate\n }\n+func scale(n int) int { return Rate }")
	expect.Equal(t, "Go", [][]string{got.Defines, got.Within, got.Mentions},
		[][]string{{"scale"}, {"Total"}, {"Rate", "func", "int", "n", "return", "sum"}})
	got = outlineOf("a.py", "class Cart:", "     def total(self):\n+        pass\n+    def empty(self):\n+        pass")
	expect.Equal(t, "Python", [][]string{got.Defines, got.Within}, [][]string{{"empty"}, {"total"}})
}
