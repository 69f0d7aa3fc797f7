package related_test

import (
	"strings"
	"testing"

	"sotto/internal/source/related"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

func outlineOf(t *testing.T, path, section, diff string) related.Outline {
	h := models.Hunk{Section: section}
	for line := range strings.SplitSeq(diff, "\n") {
		h.Lines = append(h.Lines, models.Line{Kind: models.LineKind(line[0]), Text: line[1:]})
	}
	return related.NewOutliner(t.Context(), parser, nil, models.File{Path: path}).Outline(t.Context(), h)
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
		{"a.js", "function f() {", "-  return g()\n+  return\n+  g()", ""},
		{"a.js", "", "-s = /a b/\n+s = /ab/", ""},
		{"a.rb", "", "-f a\n+f\n+a", ""},
		{"a.php", "function f() {", "-  g(); # old\n+  g(); # new", related.Comments},
		{"a.yaml", "", "-  a: 1\n+a: 1", ""},
		{"a.txt", "", "-a \n+a\n+", related.WhiteSpace},
	} {
		expect.Equal(t, c.diff, outlineOf(t, c.path, c.section, c.diff).Only, c.want)
	}
}

func TestOutlineNames(t *testing.T) {
	got := outlineOf(t, "a.go", "func Total(n int) int {",
		"-\tsum = n\n+\tsum = scale(n) // rate\n }\n+func scale(n int) int { return Rate }")
	expect.Equal(t, "Go", [][]string{got.Defines, got.Within, got.Mentions},
		[][]string{{"scale"}, {"Total"}, {"Rate", "int", "n", "sum"}})
	got = outlineOf(t, "a.py", "class Cart:", "     def total(self):\n+        pass\n+    def empty(self):\n+        pass")
	expect.Equal(t, "Python", [][]string{got.Defines, got.Within}, [][]string{{"empty"}, {"total"}})
}

func TestAHunkIsOutlinedInItsWholeFile(t *testing.T) {
	const far = "\n\n\n\n\n"
	f := open(t, committed(t, files{
		"string.py":  "class Cart:\r\n    def total(self):\r\n        return '''" + far + "# «old→new»" + far + "'''\r\n",
		"comment.js": "/*" + far + "«old→new»()" + far + "*/\n",
		"import.js":  "import {" + far + "  «a→b»," + far + "} from 'c'\n",
		"markup.vue": "<p>«a→b»</p>\n<script>\nf()\n</script>\n",
	}).Dir, "HEAD")
	for path, want := range map[string]related.Outline{
		"string.py":  {Language: "python", Within: []string{"total"}, Section: "def total(self):"},
		"comment.js": {Language: "script", Only: related.Comments},
		"import.js":  {Language: "script", Only: related.Imports, Mentions: []string{"a", "b"}, Section: "import {"},
		"markup.vue": {Language: "script"},
	} {
		file := f.file(path)
		expect.Equal(
			t,
			path,
			related.NewOutliner(t.Context(), parser, f.diff, file).Outline(t.Context(), file.Hunks[0]),
			want,
		)
	}
}
