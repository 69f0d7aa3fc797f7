package eval

import (
	"bytes"
	"io"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	buggyCase = `{"id":"a","title":"Größe","diff":"--- /dev/null\n+++ b/src/a.py\n@@ -0,0 +1 @@\n+x\n",` +
		`"expected":[{"path":"src/a.py","start_line":1,"end_line":1}]}`
	cleanCase = `{"id":"b","diff":"--- /dev/null\n+++ b/b.py\n@@ -0,0 +1 @@\n+y\n","expected":[]}`
	twoCases  = buggyCase + "\n" + cleanCase + "\n"
)

func readText(t *testing.T, text, dir string) []Case {
	t.Helper()
	cases, err := Read(strings.NewReader(text), dir)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return cases
}

func TestCasesAsPeopleSaveThem(t *testing.T) {
	want := readText(t, twoCases, "")
	if len(want) != 2 || want[0].Expected[0] != (Defect{Path: "src/a.py", StartLine: 1, EndLine: 1}) ||
		want[0].Title != "Größe" {
		t.Fatalf("read %+v", want)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(twoCases)
	if err != nil {
		t.Fatal(err)
	}
	edited := func(from, to string) string { return strings.ReplaceAll(twoCases, from, to) }
	for name, text := range map[string]string{
		"CRLF and blank lines": edited("\n", "\r\n\r\n"),
		"UTF-16":               wide,
		"files joined":         "\ufeff" + buggyCase + "\n\ufeff" + cleanCase,
		"indented":             edited(`,"`, ",\n  \""),
		"more fields":          edited(`"id"`, `"source":{},"id"`),
		"no end_line":          edited(`,"end_line":1`, ""),
		"a path from here":     edited(`"src/a.py"`, `"./src/a.py"`),
		"a path from Windows":  edited(`"src/a.py"`, `"src\\a.py"`),
		"a path from the diff": edited(`"src/a.py"`, `"b/src/a.py"`),
	} {
		if got := readText(t, text, ""); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: read %+v", name, got)
		}
	}
}

func TestBadCasesAreRefusedWithTheirLine(t *testing.T) {
	after := func(from, to string) string { return cleanCase + "\n\n" + strings.Replace(buggyCase, from, to, 1) }
	for text, want := range map[string]string{
		" \n":                                       "no cases",
		"[" + cleanCase + "]":                       "line 1: this is a JSON list",
		twoCases + buggyCase[:30]:                   "line 3: the case is cut off",
		twoCases + buggyCase:                        `line 3: the id "a" is already on line 1`,
		`{"id":"a","diff":" \n","expected":[]}`:     "line 1: the case has no diff",
		after(`"start_line":1`, `"start_line":"1"`): "line 3: expected.start_line must be a whole number",
		after(`"id":"a"`, `"id":7`):                 "line 3: id must be text in quotes",
		"```json\n" + twoCases:                      "line 1: remove the ``` lines",
		"// Ours\n" + twoCases:                      "line 1: this is not JSON",
		after("öß", "\xf6\xdf"):                     "line 3: this is not UTF-8",
		after(`[{"path":"src/a.py","start_line":1,"end_line":1}]`, "null"): `line 3: the case has no "expected"`,
		after(`"id":"a",`, ""):                    "line 3: the case has no id",
		after(`"expected"`, `"expect"`):           `line 3: the case has no "expected"`,
		after(`"title"`, `"git_dir"`):             "line 3: git_dir needs base and head",
		after(`+1 @@`, `+1,5 @@`):                 "line 3: its diff",
		after(`"start_line":1`, `"line":1`):       "line 3: an expected defect needs",
		after(`"start_line":1`, `"start_line":2`): "line 3: an expected defect needs",
	} {
		if _, err := Read(strings.NewReader(text), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q, for:\n%s", err, want, text)
		}
	}
}

// A blank stream never ends.
type blank struct{}

func (blank) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestTheLimitIsOnTheFileAndNotOnItsText(t *testing.T) {
	if _, err := Read(io.MultiReader(strings.NewReader("\xff\xfe"), blank{}), ""); err == nil ||
		!strings.Contains(err.Error(), "larger than 200 MB") {
		t.Errorf("got %v", err)
	}
}

func TestWrittenCasesCanBeReadFromAnyFolder(t *testing.T) {
	cases := readText(t, twoCases+`{"id":"c","git_dir":"clone","base":"x","head":"y","expected":[]}`, "sets")
	if want, _ := filepath.Abs("sets/clone"); cases[2].GitDir != want {
		t.Errorf("git_dir is %s, want %s", cases[2].GitDir, want)
	}
	var b bytes.Buffer
	if err := Write(&b, cases); err != nil {
		t.Fatal(err)
	}
	if again := readText(t, b.String(), "elsewhere"); !reflect.DeepEqual(again, cases) {
		t.Errorf("read back %+v", again)
	}
}

func TestTheTextbookIsTwinsAndTheyShareAFold(t *testing.T) {
	cases, err := Textbook()
	if err != nil || len(cases) != 48 {
		t.Fatal(len(cases), err)
	}
	fold, defects, foldOf, sizes := assignFolds(cases), map[string]int{}, map[string]int{}, map[int]int{}
	for i, c := range cases {
		if twin, ok := foldOf[c.Pair]; ok && twin != fold[i] {
			t.Errorf("%s is in fold %d, and its twin in %d", c.ID, fold[i], twin)
		}
		foldOf[c.Pair] = fold[i]
		sizes[fold[i]]++
		defects[c.Pair] += len(c.Expected)
		change, _ := c.change() // Read has parsed it.
		for _, d := range c.Expected {
			if file := change.Files[0]; d.Path != file.Path || d.EndLine > len(file.Added()) {
				t.Errorf("%s: %+v is not in the diff", c.ID, d)
			}
		}
	}
	for pair, n := range defects {
		if n != 1 || len(defects) != 24 {
			t.Errorf("%s, one of %d pairs, has %d defects", pair, len(defects), n)
		}
	}
	for k := range folds {
		if sizes[k] < len(cases)/folds-2 {
			t.Errorf("the folds are uneven: %v", sizes)
		}
	}
}
