package references_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"sotto/chunker"
	"sotto/internal/check"
	"sotto/internal/check/references"
	"sotto/internal/config"
	"sotto/internal/source/syntax"
	"sotto/internal/testbed/checkbed"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

// parser is shared, so that each grammar is loaded once.
var parser = sync.OnceValue(func() *syntax.Parser { return syntax.NewParser("") })

func run(t *testing.T, before, after map[string]string) check.Result {
	t.Helper()
	in := checkbed.Input(t, config.Settings{}, before, after)
	in.Syntax = parser()
	result, err := references.Check{}.Run(t.Context(), in)
	expect.NoError(t, err)
	expect.Equal(t, "the gaps", result.Gaps, nil)
	return result
}

// readCase returns the two sides of a file in testdata. A line that starts with "-" or "+" is only on the old side or
// the new. A file named "OLD => NEW" is renamed, and one that is left with no lines does not exist.
func readCase(t *testing.T, name string) (before, after map[string]string) {
	archive, err := txtar.ParseFile(name)
	expect.NoError(t, err)
	before, after = map[string]string{}, map[string]string{}
	for _, f := range archive.Files {
		from, to, renamed := strings.Cut(f.Name, " => ")
		if after[from] = ""; !renamed {
			to = from
		}
		for line := range strings.Lines(string(f.Data)) {
			text := line
			if line[0] == '+' || line[0] == '-' {
				text = line[1:]
			}
			if line[0] != '+' {
				before[from] += text
			}
			if line[0] != '-' {
				after[to] += text
			}
		}
	}
	return before, after
}

var place = regexp.MustCompile("`([^` ]+:\\d+)`")

func markedBroken(files map[string]string) (places []string) {
	for file, text := range files {
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, "BROKEN") {
				places = append(places, fmt.Sprintf("%s:%d", file, i+1))
			}
		}
	}
	slices.Sort(places)
	return places
}

// Each case marks with the word BROKEN the lines that its change breaks. The findings must name those and no others.
func TestBrokenUses(t *testing.T) {
	cases, err := fs.Glob(os.DirFS("testdata"), "*.txtar")
	expect.NoError(t, err)
	for _, name := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before, after := readCase(t, filepath.Join("testdata", name))
			want := markedBroken(after)
			var got []string
			result := run(t, before, after)
			for _, f := range result.Findings {
				t.Logf("%s:%d %s: %s", f.Path, f.StartLine, f.Title, f.Evidence)
				uses := regexp.MustCompile("which was at `[^`]*`").ReplaceAllString(f.Evidence, "")
				places := place.FindAllStringSubmatch(uses, -1)
				if len(places) == 0 {
					t.Errorf("a finding names no use: %s", f.Evidence)
				}
				for _, match := range places {
					got = append(got, match[1])
				}
			}
			slices.Sort(got)
			expect.Equal(t, "the uses that are named", slices.Compact(got), want)
			expect.Equal(t, "the warnings", result.Warnings, nil)
		})
	}
}

func byPath(result check.Result) map[string]models.Finding {
	findings := map[string]models.Finding{}
	for _, f := range result.Findings {
		findings[f.Path] = f
	}
	return findings
}

func TestAFindingStandsOnTheChangedLineAndNamesTheUses(t *testing.T) {
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	const body = "def one():\n    return 1\n"
	findings := byPath(run(t, map[string]string{
		"renamed.py": windows("import os\n\ndef send(to):\n    pass\n"),
		"wider.py":   "def pay(\n    who,\n):\n    pass\n",
		"removed.py": "A = 1\nB = 2\nC = 3\n",
		"moved.py":   body,
		"typo.py":    "import removed\n",
		"user.py": windows(
			"from renamed import send\nfrom wider import pay\nfrom removed import B\nimport moved\npay(1)\n",
		),
	}, map[string]string{
		"renamed.py": windows("import os\n\n# Sends.\ndef deliver(to):\n    pass\n"),
		"wider.py":   "def pay(\n    who,\n    amount,\n):\n    pass\n",
		"removed.py": "A = 1\nC = 3\n",
		"moved.py":   "", "elsewhere.py": body,
		"typo.py": "import removed\nprint(removed.AA)\n",
	}))
	for path, want := range map[string]struct {
		line     int
		evidence string
	}{
		"renamed.py":   {4, "`send`, which was at `renamed.py:3`. It is still used at `user.py:1`."},
		"wider.py":     {3, "`user.py:5` leaves out `amount`"},
		"removed.py":   {2, "`user.py:3`"},
		"elsewhere.py": {0, "renames `moved.py` to `elsewhere.py`. The old name is still used at `user.py:4`."},
		"typo.py":      {2, "`AA` is used at `typo.py:2`, but is not found in `removed.py`"},
	} {
		expect.Equal(t, "the line in "+path, findings[path].StartLine, want.line)
		expect.Contains(t, findings[path].Evidence, want.evidence)
	}
	expect.Equal(t, "the findings", len(findings), 5)
}

func TestFilesPastTheLimitsAreListed(t *testing.T) {
	deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	result := run(t, map[string]string{"a.go": "package a\n\nfunc F() {}\n", "b.go": "package a\n\nfunc G() { F() }\n"},
		map[string]string{
			"a.go": "package a\n", "deep.json": deep, "deep.py": "x = " + deep + "\n",
			"huge.py":      strings.Repeat("x = '"+strings.Repeat("a", 1000)+"'\n", 1100),
			"deep/deep.go": "package deep\n\nvar x = " + strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000) + "\n",
		})
	expect.Contains(t, strings.Join(result.Warnings, ""), "deep.json (it is nested", "deep.py (it is nested",
		"deep/deep.go (it is nested", "huge.py (it is larger")
	expect.Contains(t, byPath(result)["a.go"].Evidence, "`b.go:3`")
}

func TestConflictMarkersInAPatch(t *testing.T) {
	const conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
	for _, c := range []struct {
		path, text string
		line       int
	}{
		{"a.py", "x = 1\n" + conflict, 2},
		{"a.go", "// A ` in a comment.\nvar s = `a`\n" + conflict, 3},
		{"README.md", "```\ncode\n```\n" + conflict, 4},
		{"config.ini", strings.ReplaceAll(conflict, "\n", "\r\n"), 1},
		{"half.c", "int a;\n>>>>>>> topic\n", 2},
		{"CHANGES.rst", "Next\n~~~~\n" + conflict, 3},
		{"ruled.md", "a\n\n----\n" + conflict, 4},
		{"shift.c", "int a = 1<<BITS;\n" + conflict, 2},
		{"comment.js", "/*\n * A ` alone.\n */\n" + conflict, 4},
		{"guide.adoc", "----\n" + conflict + "----\n", 0},
		{"guide.md", "```\n" + conflict + "```\n", 0},
		{"guide.rst", "Heading\n=======\n", 0},
		{"a_test.go", "const input = `\n" + conflict + "`\n", 0},
		{"test_a.py", "INPUT = '''\n" + conflict + "'''\n", 0},
		{"test.sh", "cat <<EOF\n" + conflict + "EOF\n", 0},
		{"testdata/merge.txt", conflict, 0},
		{"prompt.txt", "<<<<<<< SEARCH\n=======\n>>>>>>> REPLACE\n", 0},
	} {
		added := "+" + strings.ReplaceAll(strings.TrimSuffix(c.text, "\n"), "\n", "\n+") + "\n"
		change, err := chunker.Parse(strings.NewReader(fmt.Sprintf("--- /dev/null\n+++ b/%s\n@@ -0,0 +1,%d @@\n%s",
			c.path, strings.Count(c.text, "\n"), added)))
		expect.NoError(t, err)
		result, err := references.Check{}.Run(t.Context(), check.Input{Change: change})
		expect.NoError(t, err)
		expect.Equal(t, "the line in "+c.path, byPath(result)[c.path].StartLine, c.line)
	}
}
