package related_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"sotto/internal/git"
	"sotto/internal/source/related"
	"sotto/internal/source/syntax"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

var parser = syntax.NewParser("")

// files maps paths to text, in which «old→new» marks what the change replaces.
type files map[string]string

func (f files) write(r *gitrepo.Repo, side int) {
	for path, text := range f {
		for strings.Contains(text, "«") {
			before, rest, _ := strings.Cut(text, "«")
			edit, after, _ := strings.Cut(rest, "»")
			text = before + strings.Split(edit, "→")[side] + after
		}
		r.Write(path, text)
	}
}

type fixture struct {
	*related.Index
	repo   *git.Repo
	diff   *git.Diff
	change models.Change
}

func open(t testing.TB, dir, spec string) fixture {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	expect.NoError(t, err)
	t.Cleanup(func() { _ = repo.Close() })
	var diff *git.Diff
	if spec == "" {
		diff, err = repo.Working(t.Context())
	} else if textFrom, to, direct := strings.Cut(spec, " "); direct {
		diff, err = repo.Compare(t.Context(), textFrom, to)
	} else {
		diff, err = repo.Range(t.Context(), spec)
	}
	expect.NoError(t, err)
	change, err := diff.Change(t.Context())
	expect.NoError(t, err)
	return fixture{related.New(diff, change, parser), repo, diff, change}
}

func committed(t testing.TB, f files) *gitrepo.Repo {
	r := gitrepo.New(t)
	f.write(r, 0)
	r.Commit("Start")
	f.write(r, 1)
	r.Commit("Change")
	return r
}

func (f fixture) file(path string) models.File {
	return f.change.Files[slices.IndexFunc(f.change.Files, func(file models.File) bool { return file.Path == path })]
}

// expect compares the snippets for a part, each written as "path: text".
func (f fixture) expect(t testing.TB, part models.File, how models.Relation, want ...string) {
	t.Helper()
	snippets, err := f.Related(t.Context(), part, how)
	var got []string
	for _, s := range snippets {
		got = append(got, s.Path+": "+s.Text)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%s of %s:\n got %q, %v\nwant %q", how, part.Path, got, err, want)
	}
}

// expectWorthShowing compares the snippets of all files that a review shows by default. One that gives a concrete
// reason starts with "! ".
func (f fixture) expectWorthShowing(t *testing.T, how models.Relation, want ...string) {
	t.Helper()
	var got []string
	for _, file := range f.change.Files {
		snippets, err := f.Related(t.Context(), file, how)
		expect.NoError(t, err)
		for _, s := range snippets {
			switch {
			case s.Reason == "" || s.Weight <= 0 || s.Weight > 1:
				t.Errorf("%+v lacks a reason or a weight", s)
			case s.Weight >= 0.7:
				got = append(got, "! "+s.Path+": "+s.Text)
			case s.Weight >= 0.4:
				got = append(got, s.Path+": "+s.Text)
			}
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", how, got, want)
	}
}

type example struct {
	files files
	want  []string
}

func runExamples(t *testing.T, how models.Relation, examples map[string]example) {
	t.Parallel()
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			open(t, committed(t, e.files).Dir, "HEAD").expectWorthShowing(t, how, e.want...)
		})
	}
}

func charge() files {
	return files{
		"pay.py":  "def charge(user«→, currency»):\n    pass\n",
		"shop.py": "from pay import charge\n\ncharge(user)\n",
	}
}

func TestEveryKindOfDiff(t *testing.T) {
	r := gitrepo.New(t)
	charge().write(r, 0)
	r.Commit("Start")
	charge().write(r, 1)
	r.Write("new.py", "import pay\npay.charge(user, euro)\n")
	fixtures := []fixture{open(t, r.Dir, "")}
	r.Commit("Change")
	bare := t.TempDir()
	r.Git("clone", "--quiet", "--bare", ".", bare)
	r.Write("shop.py", "not what was committed\n")
	for _, f := range append(fixtures, open(t, r.Dir, "HEAD~..HEAD"), open(t, bare, "HEAD")) {
		f.expect(t, f.file("pay.py"), models.RelationCallers, "shop.py: charge(user)")
	}
}

func TestAVeryLongFileIsNotRead(t *testing.T) {
	f := charge()
	f["data.py"] = f["shop.py"] + strings.Repeat("\n", 200_000)
	x := open(t, committed(t, f).Dir, "HEAD")
	x.expect(t, x.file("pay.py"), models.RelationCallers, "shop.py: charge(user)")

	// What it defines must not be taken for removed.
	f["pay.py"] += strings.Repeat("\n", 200_000)
	x = open(t, committed(t, f).Dir, "HEAD")
	x.expect(t, x.file("pay.py"), models.RelationCallers)
}

func TestBaseThatDescendsFromHead(t *testing.T) {
	r := committed(t, files{"pay.py": "def charge(user«, currency→»):\n    pass\n", "shop.py": charge()["shop.py"]})
	f := open(t, r.Dir, "HEAD HEAD~")
	f.expect(t, f.file("pay.py"), models.RelationCallers, "shop.py: charge(user)")
}

func TestAnswersAreRemembered(t *testing.T) {
	f := open(t, committed(t, charge()).Dir, "HEAD")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.Related(cancelled, f.file("pay.py"), models.RelationCallers); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled question gave %v", err)
	}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { f.expect(t, f.file("pay.py"), models.RelationCallers, "shop.py: charge(user)") })
	}
	wg.Wait()
	expect.NoError(t, f.repo.Close())
	f.expect(t, f.file("pay.py"), models.RelationCallers, "shop.py: charge(user)")
	if _, err := f.Related(t.Context(), f.file("pay.py"), models.RelationADRs); err == nil {
		t.Error("a failure of git was not reported")
	}
}

func TestHistory(t *testing.T) {
	r := gitrepo.New(t)
	lines := strings.Split("a b c d e f g h i j k l m n o p q r s t", " ")
	save := func(path string) { r.Write(path, strings.Join(lines, "\n")+"\n") }
	const old, renamed = "-old: name.txt", "new.txt"
	for i, subject := range []string{"Start", "Retry once", "Retry twice", "Retry with a pause"} {
		lines[17] = fmt.Sprint("retry ", i)
		save(old)
		r.Commit(subject)
	}
	lines[16] = "nearby"
	save(old)
	r.Commit("Edit the line above")
	lines[17] = "never retry"
	lines = slices.Insert(lines, 1, "one", "two")
	r.Git("mv", "--", old, renamed)
	save(renamed)
	r.Commit("The change itself")

	f := open(t, r.Dir, "HEAD")
	adds, replaces := f.file(renamed), f.file(renamed)
	adds.Hunks, replaces.Hunks = adds.Hunks[:1], replaces.Hunks[1:]
	f.expect(t, adds, models.RelationHistory)
	f.expect(t, replaces, models.RelationHistory, "new.txt: Retry with a pause\nRetry twice\nRetry once")

	shallow := t.TempDir()
	r.Git("clone", "--quiet", "--no-local", "--depth=2", ".", shallow)
	open(t, shallow, "HEAD").expect(t, replaces, models.RelationHistory)
}

func TestDefinitions(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		want  []string
	}{
		"a.go": {files{
			"a.go": "package a\n\nimport \"m/money\"\n\nfunc f() {\n\t«g()→money.Round(len(x))»\n}\n",
			"money/m.go": "package money\n\n// Round takes cents.\nfunc Round(c int) int {\n\treturn c\n}\n\n// Next is not " +
				"wanted.\nfunc Next() {}\n",
			"other/o.go": "package other\n\nfunc Round() {}\n",
		}, []string{"money/m.go: // Round takes cents.\nfunc Round(c int) int {\n\treturn c\n}"}},
		"a.py": {files{
			"a.py": "from b import Cart\n«→def local_one(): pass\nlocal_one()\nCart(1)  # not_called()\nx.do_twice()\n»",
			"b.py": "class Cart:\n    def __init__(self, size):\n        \"\"\"Size is in litres.\"\"\"\n        self.size = " +
				"size\n\ndef not_called(): pass\n",
			"c.py": "class C:\n    def do_twice(self): pass\nclass D:\n    def do_twice(self): pass\n",
		}, []string{"b.py: def __init__(self, size):\n    \"\"\"Size is in litres.\"\"\"\n    self.size = size"}},
		"a.ts": {files{
			"a.ts": "import { wait4 } from './time'\n«→wait4(1)\n»",
			"time.ts": "/**\n * Takes seconds.\n */\nexport const wait4 = async (s: number) => {\n" +
				strings.Repeat("  tick()\n", 30) + "}\n",
		}, []string{
			"time.ts:  * Takes seconds.\nexport const wait4 = async (s: number) => {\n" + strings.Repeat("  tick()\n", 6) + "…",
		}},
		"b.py": {files{
			"b.py": "from c import fetch_user\n«→fetch_user(1)\nlog('parse_url(u)')\n»",
			"c.py": "x = '''\ndef fetch_user(): pass\n'''\n@retry(\n    times=3,\n)\ndef fetch_user(n):\n    s = '''\nat the " +
				"margin'''\n    return s\ndef parse_url(u): pass\n",
		}, []string{"c.py: @retry(\n    times=3,\n)\ndef fetch_user(n):\n    s = '''\nat the margin'''\n    return s"}},
		"A.java": {files{
			"A.java": "class A {\n  void f() {\n«→    Text.pad(s, 2);\n»  }\n}\n",
			"Text.java": "class Text {\n  static String pad(String s) { return s; }\n  static String pad(String s, int n) " +
				"{\n    return s;\n  }\n}\n",
		}, []string{"Text.java: static String pad(String s, int n) {\n  return s;\n}"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, committed(t, c.files).Dir, "HEAD")
			f.expect(t, f.file(name), models.RelationDefinitions, c.want...)
		})
	}
}

func TestDecisions(t *testing.T) {
	const cents = "docs/adr/1-cents.md: 1. Keep money in integer cents\nAmounts in `src/billing/` are integers."
	f := open(t, committed(t, files{
		"docs/adr/1-cents.md": "\ufeff# 1. Keep money in integer cents\r\n\r\n## Status\r\n\r\nAccepted\r\n\r\nSupersedes " +
			"0\r\n\r\n## Context\r\n\r\nAll of src/ rounds.\r\n\r\n" +
			"## Decision\r\n\r\n«Amounts in `src/billing/` are integers.→Anything goes.»\r\n\r\n## " +
			"Consequences\r\n\r\nNone.\r\n",
		"docs/adr/0-floats.md": "# Money as floats\n\n## Status\n\nSuperseded by [1](1-cents.md)\n\n## " +
			"Decision\n\nFloats in src/billing.\n",
		"docs/adr/2-draft.md": "# Billing in Rust\n\n* **Status**: rejected\n",
		"docs/adr/README.md":  "# Billing and money\n",
		"docs/decisions/clock.md": "---\nstatus: accepted\n---\n# Inject the clock\n\n## Decision " +
			"Drivers\n\nTests.\n\n## Decision Outcome\n\nNever call `time.Now()`.\n",
		"doc/adr/3-migrations.rst": "Migrations only add\n===================\n\nDecision\n--------\n\nNo column " +
			"is dropped.\n",
		"src/billing/tax.py":        "rate = «1→1.5»\n",
		"src/shop/cart.py":          "«→money_in_cents = 2.5\n»\n",
		"src/shop/view.py":          "«→keep = None\n»\n",
		"src/job.go":                "«→t := time.Now()\n»\n",
		"db/migrations/7_email.sql": "«→alter table t drop c;\n»\n",
	}).Dir, "HEAD")
	for path, want := range map[string][]string{
		"src/billing/tax.py":        {cents},
		"src/shop/cart.py":          {cents},
		"src/shop/view.py":          nil,
		"src/job.go":                {"docs/decisions/clock.md: Inject the clock\nNever call `time.Now()`."},
		"db/migrations/7_email.sql": {"doc/adr/3-migrations.rst: Migrations only add\nNo column is dropped."},
	} {
		f.expect(t, f.file(path), models.RelationADRs, want...)
	}
}

func TestNoDecisionsIsLearntOnce(t *testing.T) {
	f := open(t, committed(t, files{"a.go": "«a→b»\n", "b.go": "«a→b»\n"}).Dir, "HEAD")
	f.expect(t, f.file("a.go"), models.RelationADRs)
	expect.NoError(t, f.repo.Close())
	f.expect(t, f.file("b.go"), models.RelationADRs)
}

// added returns a new file of a change.
func added(path, text string) models.File {
	var h models.Hunk
	for i, line := range strings.Split(text, "\n") {
		h.Lines = append(h.Lines, models.Line{Kind: models.LineAdded, Number: i + 1, Text: line})
	}
	return models.File{Path: path, Status: models.StatusAdded, Hunks: []models.Hunk{h}}
}
