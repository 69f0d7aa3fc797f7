package lint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"sotto/forge"
	"sotto/internal/check/lint"
	"sotto/models"
)

func paths() []string {
	return []string{"main.go", "cmd/app/main.go", "web/src/a b.ts", "x/util.py", "y/util.py", "src/lib.rs", "src/A.java"}
}

func show(found []models.Diagnostic) string {
	var lines []string
	for _, d := range found {
		lines = append(lines, fmt.Sprintf("%s|%d|%s", d.Path, d.Line, d.Message))
	}
	return strings.Join(lines, "\n")
}

func sarif(run string) string { return `{"version": "2.1.0", "runs": [{` + run + `}]}` }

func result(fields, file string) string {
	return `{` + fields + `, "locations": [{"physicalLocation": {"artifactLocation": {` + file +
		`}, "region": {"startLine": 3}}}]}`
}

func TestRead(t *testing.T) {
	const bad = `"message": {"text": "bad"}`
	log := sarif(`"results": [` + result(bad, `"uri": "main.go"`) + `]`)
	for input, want := range map[string]string{
		"":                         "",
		" \n":                      "",
		"main.go:3: bad":           "main.go|3|bad",
		"./main.go:3:14: bad: x:1": "main.go|3|bad: x:1",
		"# pkg\nvet: ./main.go:3:1: bad\n\tx := 1\n\t^\nmain.go:3:9: bad\n2 issues:": "main.go|3|bad",
		"\x1b[1mmain.go\x1b[0m:\x1b[33m3\x1b[0m:1: \x1b[31mbad\x1b[0m":               "main.go|3|bad",
		"main.go:3:1: bad\nmain.go:1:1: note: quote it [SC2086]": "main.go|3|bad\nmain.go|1|note: " +
			"quote it [SC2086]",
		"2024-05-01T10:00:00.1Z ##[error]main.go:3:1: bad":        "main.go|3|bad",
		"/ci/repo/cmd/app/main.go:3: bad":                         "cmd/app/main.go|3|bad",
		"/ci/repo/main.go:3: bad\n/ci/repo/tool/main.go:4: other": "main.go|3|bad",
		"tool/main.go:3: bad\ndomain.go:3: bad\nutil.py:3: bad":   "",
		"../x/util.py:3:1: F401 unused":                           "x/util.py|3|F401 unused",
		`C:\ci (x86)\cmd\app\main.go:3:1: bad`:                    "cmd/app/main.go|3|bad",
		"src/a b.ts(3,5): error TS2322: bad":                      "web/src/a b.ts|3|error TS2322: bad",
		"src/a b.ts:3:5 - error TS2322: bad":                      "web/src/a b.ts|3|error TS2322: bad",
		"e: file:///ci/web/src/a%20b.ts:3:5 bad":                  "web/src/a b.ts|3|bad",
		"[ERROR] /ci/src/A.java:[3,5] bad":                        "src/A.java|3|bad",
		"error[E0308]: bad\n  --> src/lib.rs:3:5\n   |":           "src/lib.rs|3|error[E0308]: bad",
		"\n/ci/web/src/a b.ts\n  3:5  error  bad  no-undef\n  4:1  warning  odd": "web/src/a b.ts|3|error bad " +
			"no-undef\nweb/src/a b.ts|4|warning odd",

		"main.go\n  3:5  info  bad\n  4:1  ✖  odd": "main.go|3|info bad\nmain.go|4|✖ odd",
		"In main.go line 3:\nrm $1\n   ^-- SC1 (info): a\n   ^^ SC2 (style): b": "main.go|3|SC1 (info): " +
			"a\nmain.go|3|SC2 (style): b",

		"::group::main.go\n::error file=main.go,line=3,col=1::3:1 bad\n::endgroup::": "main.go|3|3:1 bad",
		"::warning line=3,endLine=4,file=/ci/cmd/app/main.go::a%0Ab 5%25 c::d":       "cmd/app/main.go|3|a b 5% c::d",
		"::notice title=a%2C b%3A,file=main.go,line=3::bad":                          "main.go|3|bad (a, b:)",

		"::error title=F401,file=main.go, line=3 ::x/util.py:9:1: F401 bad": "main.go|3|x/util.py:9:1: F401 bad",

		"2024-05-01T10:00:00.1Z \x1b[31m::error file=C%3A\\ci\\main.go::bad":              "main.go|1|bad",
		"::error::main.go:3:1: bad\n::error ::no place\n::debug file=main.go,line=3::bad": "main.go|3|bad",

		sarif(`"results": [` + result(bad+`, "level": "note"`, `"uri": "main.go"`) + `]`): "main.go|3|bad",
		sarif(`"results": [` + result(bad+`, "level": "none"`, `"uri": "main.go"`) + `]`): "main.go|3|bad",

		log:                            "main.go|3|bad",
		log + "\n1 issues:\n":          "main.go|3|bad",
		"> app lint\n> eslint\n" + log: "main.go|3|bad",
		sarif(`"results": []`) + log:   "main.go|3|bad",
		sarif(`"results": [` + result(bad+`, "ruleId": "R1"`, `"uri": "file:///C:/ci/web/src/a%20b.ts"`) +
			`]`): "web/src/a b.ts|3|bad (R1)",
		sarif(`"artifacts": [{"location": {"uri": "main.go"}}], "results": [` + result(bad, `"index": 0`) +
			`]`): "main.go|3|bad",
		sarif(`"results": [` + result(bad, `"index": 7`) + `, {` + bad +
			`}]`): "",
		sarif(`"results": [` + result(bad+`, "suppressions": [{"kind": "inSource"}]`, `"uri": "main.go"`) +
			`]`): "",
		sarif(`"originalUriBaseIds": {"B": {"uri": "y/"}}, "results": [` + result(bad, `"uri": "util.py", "uriBaseId": "B"`) +
			`]`): "y/util.py|3|bad",
		sarif(`"tool": {"driver": {"rules": [{"id": "R", "messageStrings": {"m": {"text": "{0} is bad"}}}]}}, "results": [` +
			result(`"ruleId": "R", "message": {"id": "m", "arguments": ["x"]}`, `"uri": "main.go"`) +
			`]`): "main.go|3|x is bad (R)",
	} {
		crlf := strings.ReplaceAll(input, "\n", "\r\n")
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		for _, saved := range []string{input, crlf, "\ufeff" + input, utf16} {
			got, err := lint.Read(strings.NewReader(saved), paths())
			if err != nil || show(got.Diagnostics) != want || (got.WhyNone != "") != (want == "") {
				t.Errorf("%q:\n got %+v, %v\nwant %q", saved, got, err, want)
			}
		}
	}
}

func TestReadSaysWhyThereIsNoResult(t *testing.T) {
	for input, want := range map[string]string{
		"\ufeff\r\n":           "it is empty",
		sarif(`"results": []`): "lists none",
		"<checkstyle/>":        "a form that sotto reads",
		"elsewhere.go:3: bad":  `outside the change, such as "elsewhere.go"`,
	} {
		got, err := lint.Read(strings.NewReader(input), paths())
		if err != nil || !strings.Contains(got.WhyNone, want) {
			t.Errorf("%q: got %+v, %v; want %q", input, got, err, want)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for input, want := range map[string]string{
		`{"version": "2.1.0", "runs": [{"res`:    "cut off",
		`{`:                                      "cut off",
		`{"Issues": []}`:                         "not SARIF",
		`[{"filePath": "main.go"}]`:              "not SARIF",
		`{"version": "1.0.0", "runs": []}`:       `version is "1.0.0"`,
		`{"version": "2.1.0", warning: "runs"}`:  "damaged",
		sarif(`"results": [{"message": "bad"}]`): "not valid SARIF",
		strings.Repeat("x", 64<<20+1):            "larger than 64 MB",
	} {
		if found, err := lint.Read(strings.NewReader(input), paths()); err == nil || !strings.Contains(err.Error(), want) ||
			found.Diagnostics != nil {
			t.Errorf("%.50q: got %v, %v; want %q", input, found, err, want)
		}
	}
}

func TestFromChecks(t *testing.T) {
	got := lint.FromChecks([]forge.Check{
		{
			Name: "sotto/review", Summary: "2 findings",
			Annotations: []forge.Annotation{{Path: "main.go", Line: 1, Message: "ours"}},
		},
		{Name: "build"},
		{Name: "lint", Summary: "2\nproblems", Annotations: []forge.Annotation{
			{Path: "./main.go", Line: 3, Message: "bad"}, {Path: "app/main.go", Line: 4, Message: "another file"},
		}},
	}, paths())
	want := []models.Diagnostic{
		{Message: "build"}, {Message: "lint: 2 problems"}, {Path: "main.go", Line: 3, Message: "bad"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
