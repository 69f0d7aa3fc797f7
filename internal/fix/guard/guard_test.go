package guard_test

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"sotto/internal/fix/guard"
	"sotto/internal/source/syntax"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

var parser = syntax.NewParser("")

type source struct{ before, after map[string]string }

func content(files map[string]string, path string) ([]byte, error) {
	if text, ok := files[path]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func (s source) ReadFile(_ context.Context, p string) ([]byte, error)    { return content(s.after, p) }
func (s source) ReadOldFile(_ context.Context, p string) ([]byte, error) { return content(s.before, p) }

func adding(path, text string) models.File {
	var h models.Hunk
	for i, line := range strings.Split(text, "\n") {
		h.Lines = append(h.Lines, models.Line{Kind: models.LineAdded, Number: i + 1, Text: line})
	}
	return models.File{Path: path, Status: models.StatusModified, Hunks: []models.Hunk{h}}
}

func check(t *testing.T, in guard.Input) guard.Verdict {
	t.Helper()
	limits := guard.Limits{
		Protected: []string{"Secret/", "!secret/open.go", "!go.mod", "!go.sum"}, FilePercent: 130, FileLines: 50,
	}
	in.Parser = parser
	v, err := guard.Check(t.Context(), in, limits)
	expect.NoError(t, err)
	return v
}

// says expects a sentence with the words, or none at all if there are no words.
func says(t *testing.T, what string, got []string, words string) {
	t.Helper()
	if words == "" && len(got) > 0 || words != "" && !slices.ContainsFunc(got, func(s string) bool {
		return strings.Contains(s, words)
	}) {
		t.Errorf("%s: got %q, want %q", what, got, words)
	}
}

func TestProtectedPaths(t *testing.T) {
	for _, name := range strings.Fields(`go.sum web/YARN.LOCK PACKAGE.RESOLVED go.mod a/migrations/1.sql
		.github/workflows/ci.yml a/Conftest.py pytest.ini .pytest.ini tox.ini jest.config.ts .mocharc.yml Makefile
		package.json pom.xml sitecustomize.py pytest/x.py .env.local
		.sotto.yaml .gitattributes .gitmodules secret/a.go`) {
		for _, file := range []models.File{
			adding(name, "x"),
			{Path: name, Status: models.StatusDeleted},
			{Path: "a.txt", OldPath: name, Status: models.StatusRenamed},
			{Path: name, OldPath: "a.txt", Status: models.StatusRenamed},
		} {
			says(t, name, check(t, guard.Input{Files: []models.File{file}, TaskFiles: []string{name}}).Refusals, name+" is ")
		}
	}
	for _, name := range strings.Fields(
		"lock.go env.py migrate.go app/setup.py src/package.js secret/open.go .github/README.md") {
		v := check(t, guard.Input{Files: []models.File{adding(name, "x")}, TaskFiles: []string{"./" + name}})
		expect.Equal(t, name, v, guard.Verdict{})
	}
}

func TestKindsSizesAndCalls(t *testing.T) {
	long := strings.Repeat("x\n", 50)
	for _, c := range []struct {
		file                  models.File
		reason, refusal, flag string
	}{
		{file: models.File{NewMode: "120000"}, refusal: "symbolic link"},
		{file: models.File{OldMode: "160000"}, refusal: "submodule"},
		{file: models.File{OldMode: "100644", NewMode: "100755"}, refusal: "mode"},
		{file: models.File{Binary: true}, refusal: "binary"},
		{file: models.File{Withheld: true}, refusal: "cannot be checked"},
		{file: adding("", long[2:])},
		{file: adding("", long), reason: " ", refusal: "51 changed lines"},
		{file: adding("", long), reason: "a table", flag: "a table"},
		{file: adding("", "r, err := http.Get(u)"), flag: "network call on line 1"},
		{file: adding("", "subprocess.run(x)"), flag: "process"},
		{file: adding("", "// http.Get(u)\npattern.exec(s); db.fetch(1)")},
	} {
		c.file.Path = "a"
		v := check(t, guard.Input{
			Files: []models.File{c.file}, TaskFiles: []string{"a"}, Reasons: map[string]string{"a": c.reason},
		})
		says(t, "refusals", v.Refusals, c.refusal)
		says(t, "flags", v.Flags, c.flag)
	}
}

func TestCallsInCommentsAreNotFlagged(t *testing.T) {
	for text, flag := range map[string]string{
		"f() // fetch(u)":                 "",
		"/*\nfetch(u)\n*/":                "",
		"/* Quiet. */ fetch(u)":           "network call on line 1",
		"class A {\n  #got = fetch(u)\n}": "network call on line 2",
	} {
		src := source{after: map[string]string{"a.js": text}}
		v := check(t, guard.Input{Files: []models.File{adding("a.js", text)}, Source: src, TaskFiles: []string{"a.js"}})
		says(t, text, v.Flags, flag)
	}
}

func TestSpread(t *testing.T) {
	for _, c := range []struct{ tasks, changed, refusal string }{
		{"a", "a z", "2 against 1"},
		{"a a a a", "a z", "2 against 1"},
		{"a b c", "a b c z", "4 against 3"},
		{"a b c d", "a b c d z", ""},
		{"a", "a test_new.py", ""},
		{"a", "a test_old.py", "2 against 1"},
	} {
		const test = "def test_a():\n    assert a() == 1\n"
		in := guard.Input{TaskFiles: strings.Fields(c.tasks), Source: source{
			map[string]string{"test_new.py": "", "test_old.py": test},
			map[string]string{"test_new.py": test, "test_old.py": strings.Replace(test, "1", "2", 1)},
		}}
		for name := range strings.FieldsSeq(c.changed) {
			in.Files = append(in.Files, adding(name, "x"))
		}
		v := check(t, in)
		says(t, c.changed, v.Refusals, c.refusal)
		says(t, c.changed, v.Flags, "no task names it")
	}
}

func TestUnreadableTestIsAnError(t *testing.T) {
	_, err := guard.Check(t.Context(), guard.Input{
		Files: []models.File{adding("a_test.go", "x")}, Source: source{},
	}, guard.Limits{})
	expect.Equal(t, "a missing file", errors.Is(err, fs.ErrNotExist), true)
}
