package config_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "review:\n  max_changed_lines: 2500\n  screen: false\n  severity: [blocker, minor]\n  ignore: " +
		"['*.snap', généré/]\n"
	want := preset(t, "balanced")
	want.MaxChangedLines, want.Screen = 2500, false
	want.Severity, want.Ignore = []models.Severity{models.SeverityBlocker, models.SeverityMinor},
		[]string{"*.snap", "généré/"}

	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	expect.NoError(t, err)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":               clean,
		"Notepad":             "\uFEFF" + with("\n", "\r\n"),
		"UTF-16":              utf16,
		"document marks":      "---\n" + clean + "---\n",
		"other spellings":     with("2500", "'2_500'", "false", "Off", "blocker", "Blocker"),
		"text for a list":     with("[blocker, minor]", "blocker, minor"),
		"blank items":         with("[blocker, minor]", "\n  - blocker\n  -\n  - ''\n  - minor"),
		"a pasted .gitignore": with("['*.snap', généré/]", "|\n    # Snapshots, docs\n    *.snap\n\n    généré/"),
		"an alias":            with("[blocker", "&grave [blocker") + "  overrides: [{labels: a, severity: *grave}]\n",
		"keys with no value":  clean + "  tone:\n  overrides:\n  preset:\n",
		"JSON": `{"review": {"max_changed_lines": 2500, "screen": false, ` +
			`"severity": ["blocker", "minor"], "ignore": ["*.snap", "généré/"]}}`,
	} {
		expect.Equal(t, name, policyOf(load(t, text, nil)), want)
	}
}

func TestTextStaysText(t *testing.T) {
	s := load(t, "model: 1.10\ngitea_token: 007\nreview:\n  language: no\n  allow: {fingerprint: 12e3}", nil)
	p := policyOf(s)
	expect.Equal(t, "values", []string{s.Model, s.GiteaToken, p.Language, p.Allow[0].Fingerprint},
		[]string{"1.10", "007", "no", "12e3"})
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	for _, c := range [][2]string{
		{"\nmodle: a", `sotto.yaml:2: unknown key "modle": the keys here are model,`},
		{"modelUrl: a", "did you mean model_url?"},
		{"review:\ntone: roast", `:2: unknown key "tone" here: indent it under review:`},
		{"review.tone: roast", "write review: on a line of its own"},
		{"model: a\nmodel: b", ":2: model is already set on line 1"},
		{"model: a\n---\nmodel: b", ":2: a second document"},
		{"model=a", `:1: expected lines of "key: value"`},
		{"model: [a, b]", ":1: model: expected a single value"},
		{"model: ''", "give a model's name"},
		{"model: “a”", "curly quote"},
		{"model: caf\xe9\n", "save the file as UTF-8"},
		{"```yaml\nmodel: a\n```", "remove the ``` lines"},
		{"model:\u00a0a\nconcurrency: 2", "line 1 has a no-break space"},
		{"review:\n\u00a0\u00a0tone: roast", "line 2 has a no-break space"},
		{"model_api: grpc", "not ollama or openai"},
		{"model_timeout: 90", "such as 90s"},
		{"context_window: 8,192", "plain digits"},
		{"cache_mb: 99999999999999", "too large"},
		{"gitea_token_file: [a]", "expected a file's name"},
		{"review:\n\ttone: roast", "spaces, not tabs"},
		{"review:\n  screen: maybe", ":2: screen: \"maybe\" is not true or false"},
		{"review:\n  min_confidence: 0.8", ":2: min_confidence"},
		{"review:\n  severity: [high]", `:2: severity: "high" is not one of blocker`},
		{"review:\n  instructions: Rule: no panics", `put text that holds ": " in quotes`},
		{"review:\n  ignore:\n  - *.snap", "starts with * in quotes"},
		{"review:\n  ignore:\n  - !keep.go", "starts with ! in quotes"},
		{"review:\n  ignore:\n    -a.go\n    -b.go", "after a dash and a space"},
		{"review:\n  allow:\n  - path: a\n    txt: b", `:4: unknown key "txt"`},
		{"review:\n  overrides:\n  - authors: [dependabot[bot]]", "in quotes"},
		{"review:\n  overrides:\n  - tone: roast", ":3: an override needs paths"},
		{"review:\n  overrides:\n  - tone: roast\n    labels: ['']", ":4: labels is empty"},
		{"review:\n  overrides:\n  - newcomer:", ":3: newcomer is empty"},
		{"review:\n  overrides:\n  - paths: ['[a']", "not a valid pattern"},
		{"review:\n  overrides:\n  - paths: ['!docs/']", `put "**" first`},
		{"review:\n  overrides:\n  - paths: a/\n    max_comments: 1", "cannot be set by path"},
		{"review: &r\n  overrides: [*r]", "with its aliases written out"},
		{"review:\n  ignore: &a [" + strings.Repeat("a.go, ", 2000) + "]\n  overrides:\n" + strings.Repeat("  - paths: *a\n",
			200), "with its aliases written out"},
		{"review:\n  overrides:\n" + strings.Repeat("  - paths: a\n", 201), ":2: overrides: there may be at most 200"},
		{strings.Repeat("# a comment\n", 30000), "larger than 256 kB"},
	} {
		_, err := tryLoad(t, c[0], nil)
		wantFault(t, err, c[1])
	}
}
