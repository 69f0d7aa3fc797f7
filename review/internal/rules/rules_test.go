package rules_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review/internal/rules"
)

type tree map[string]string

func (t tree) ReadFile(_ context.Context, path string) ([]byte, error) {
	text, ok := t[path]
	switch {
	case !fs.ValidPath(path):
		return nil, errors.New("asked for a path outside the tree")
	case !ok:
		return nil, fs.ErrNotExist
	case text == "huge":
		return nil, models.ErrTooLarge
	}
	return []byte(text), nil
}

func (t tree) Files(_ context.Context, folders ...string) (paths []string, _ error) {
	for path := range t {
		for _, folder := range folders {
			if strings.HasPrefix(path, folder+"/") {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

type counter struct{}

func (counter) Count(text string) int { return (len(text) + 3) / 4 }

type prompt struct {
	text, warnings string
	cut            bool
}

// ask returns the rules for some files, each given as "path" or "path code".
func ask(tb testing.TB, target rules.Tree, instructions string, limit int, specs ...string) (p prompt) {
	tb.Helper()
	r := rules.NewReader(target, counter{})
	var files []rules.File
	for _, spec := range specs {
		path, code, _ := strings.Cut(spec, " ")
		set, err := r.For(tb.Context(), path, instructions)
		expect.NoError(tb, err)
		files = append(files, rules.File{Path: path, Code: code, Rules: set})
	}
	p.text, p.cut = r.Text(files, limit)
	p.warnings = strings.Join(r.Warnings(), "\n")
	return p
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("found %q in:\n%s", part, text)
		}
	}
}

func TestTheRulesOfEachFolderOnTheWayDown(t *testing.T) {
	t.Parallel()
	target := tree{
		"AGENTS.md": "Never panic.\n", "CLAUDE.md": "\ufeffNever panic.\r\n", "web/AGENTS.md": "No inline styles.",
		"api/REVIEW.md": "Check the tenant.", "api/v1/CLAUDE.md": "\xff\xfeF\x00r\x00o\x00z\x00e\x00n\x00",
	}
	expect.Equal(t, "rules", ask(t, target, "Money is in cents.", 800, "api/v1/a.go"), prompt{
		text: "Repository rules, from AGENTS.md:\nNever panic.\n\nRepository rules, from api/REVIEW.md:\nCheck the tenant." +
			"\n\nRepository rules, from api/v1/CLAUDE.md:\nFrozen\n\nRepository rules:\nMoney is in cents.",
	})
	expect.Equal(t, "with no tree", ask(t, nil, "Be odd.", 800, "a.go").text, "Repository rules:\nBe odd.")
	expect.Equal(t, "with no rules", ask(t, tree{"AGENTS.md": "\n"}, "", 800, "../a.go", "/b.go"), prompt{})

	both := ask(t, target, "", 800, "api/a.go", "web/b.js").text
	expect.Equal(t, "copies", strings.Count(both, "Never panic."), 1)
	expect.Contains(t, both, "AGENTS.md:\nNever", "(Only for \"api/a.go\".)\nCheck", "(Only for \"web/b.js\".)\nNo inline")
	many := ask(t, target, "", 800, "api/a", "api/b", "api/c", "api/d", "api/e", "f").text
	expect.Contains(t, many, "(Only for files under api/.)\nCheck")

	near := tree{"AGENTS.md": "# A\n## Money\nUse cents.", "CLAUDE.md": "# B\n## Money\nUse cents.\n## Time\nUse UTC."}
	text := ask(t, near, "", 800, "a.go").text
	expect.Equal(t, "copies of a section", strings.Count(text, "Use cents."), 1)
	expect.Contains(t, text, "## Time\nUse UTC.")

	_, err := rules.NewReader(tree{"REVIEW.md": "huge"}, counter{}).For(t.Context(), "a.go", "")
	expect.Equal(t, "an unreadable file is an error", errors.Is(err, models.ErrTooLarge), true)
}

func TestImports(t *testing.T) {
	t.Parallel()
	target := tree{
		"CLAUDE.md": "See @README and (@docs/a_b_c.md#money), then **@docs/my\\ file.md**.\n" +
			"Ask @alice, @john.doe, @org/team or bob@secret.md about @types/node and @/components/Button.tsx.\n" +
			"Not `see @secret.md` <!-- @secret.md -->\n\n```\n@secret.md\n```\n\n    @secret.md\n\n" +
			"- @gone.md\n- @../up.md\n- @~/mine.md\n- @/etc/rules.md\n- @big.md\n- @1.md\n",
		"README": "Rule A", "docs/a_b_c.md": "Rule B @near.md.", "docs/near.md": "Rule C @../CLAUDE.md", "near.md": "Hidden",
		"docs/my file.md": "\ufeffRule D\r\n", "secret.md": "Hidden", "big.md": "huge", "6.md": "Hidden",
		"1.md": "@2.md", "2.md": "@3.md", "3.md": "@4.md", "4.md": "@5.md", "5.md": "Rule E @6.md",
	}
	p := ask(t, target, "", 800, "a.go")
	expect.Contains(t, p.text, "from README:\nRule A", "Rule B", "from docs/near.md:\nRule C", "Rule D", "Rule E")
	lacks(t, p.text, "Hidden", "from 1.md")
	expect.Equal(t, "copies in a cycle", strings.Count(p.text, "Ask @alice"), 1)
	expect.Contains(
		t,
		p.warnings,
		"gone.md, which is not a file",
		"../up.md, which is outside",
		"6.md, which was left out",
		"~/mine.md, which is outside",
		"/etc/rules.md, which is outside",
		"big.md, which is too large",
	)
	expect.Equal(t, "warnings", strings.Count(p.warnings, "\n")+1, 6)
}

func TestFrontMatterSaysWhereARuleHolds(t *testing.T) {
	t.Parallel()
	const copilot, cursor = ".github/instructions/x/a.instructions.md", ".cursor/rules/x/a.mdc"
	for _, c := range []struct{ name, fields, holds, not string }{
		{".claude/CLAUDE.md", "", "a/b.go", ""},
		{".github/copilot-instructions.md", "", "a/b.go", ""},
		{".cursorrules", "", "a/b.go", ""},
		{".claude/rules/a.md", "", "a/b.go", ""},
		{".claude/rules/a.md", "paths:\n  - \"src/**/*.{ts,tsx}\"", "src/a/b.tsx", "b.ts"},
		{copilot, `applyTo: "**/*.ts,**/*.tsx"`, "a/b.tsx", "a/b.go"},
		{copilot, `applyTo: '*.py'`, "a.py", "src/a.py"},
		{copilot, `applyTo: src/*.py # only these`, "src/a.py", "src/b/a.py"},
		{copilot, "applyTo: \"**\"\nexcludeAgent: \"code-review\"", "", "a.go"},
		{copilot, "applyTo: \"**\"\nexcludeAgent: [\"coding-agent\"]", "a.go", ""},
		{cursor, "description: Style: ours\nglobs: *.ts,*.tsx\nalwaysApply: false", "a/b.tsx", "style.go"},
		{cursor, `globs: ["api/", "!**/*_test.go"]`, "api/v1/a.go", "api/a_test.go"},
		{cursor, "globs: [\n  'Dockerfile',\n  './db/*.sql'\n]", "ops/Dockerfile", "db/old/a.sql"},
		{cursor, "globs: *.ts\nalwaysApply: true", "a.go", ""},
		{cursor, "description:\nglobs:\nalwaysApply: false", "", "a.go"},
		{cursor, "description: >\n  Writing database migrations\nglobs: []", "db/migration.sql", "web/a.js"},
		{"web/" + cursor, "globs: src/**/*.ts", "web/src/a.ts", "src/a.ts"},
		{"web/" + cursor, "globs: web/src/**", "web/src/a.ts", "web/a.ts"},
		{"web/" + cursor, "alwaysApply: true", "web/a.ts", "a.ts"},
		{".cursor/rules/README.txt", "alwaysApply: true", "", "a.ts"},
	} {
		text := "The rule."
		if c.fields != "" {
			text = "\ufeff" + strings.ReplaceAll("---\n"+c.fields+"\n---\n"+text, "\n", "\r\n")
		}
		for path, want := range map[string]string{c.holds: "Repository rules, from " + c.name + ":\nThe rule.", c.not: ""} {
			if path != "" {
				expect.Equal(t, fmt.Sprintf("%q for %s", c.fields, path), ask(t, tree{c.name: text}, "", 800, path),
					prompt{text: want})
			}
		}
	}
	expect.Contains(t, ask(t, tree{cursor: "---\nglobs: *.{ts\n---\nA"}, "", 800, "a.ts").warnings, "not a valid pattern")
}

func TestTheDigestFollowsOnlyTheFilesOwnRules(t *testing.T) {
	t.Parallel()
	digest := func(path, text, instructions string) string {
		target := tree{"AGENTS.md": "@a.md", "a.md": "One.", ".cursor/rules/a.mdc": "---\nglobs: *.go\n---\nTwo."}
		target[path] = text
		set, err := rules.NewReader(target, counter{}).For(t.Context(), "api/a.go", instructions)
		expect.NoError(t, err)
		expect.Equal(t, "empty", set.Empty(), false)
		return set.Digest()
	}
	before := digest("other", "", "")
	for _, c := range []struct {
		path, text, instructions string
		same                     bool
	}{
		{"web/AGENTS.md", "New.", "", true},
		{"CLAUDE.md", "One.\r\n", "", true},
		{".cursor/rules/b.mdc", "---\nglobs: *.ts\n---\nNew.", "", true},
		{".cursor/rules/a.mdc", "---\nglobs: *.go,*.ts\n---\nTwo.", "", true},
		{".cursor/rules/a.mdc", "---\nglobs: *.ts\n---\nTwo.", "", false},
		{"a.md", "New.", "", false},
		{"other", "", "New.", false},
	} {
		expect.Equal(t, fmt.Sprint(c), digest(c.path, c.text, c.instructions) == before, c.same)
	}
}
