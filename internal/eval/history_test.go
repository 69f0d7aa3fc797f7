package eval

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
)

// A pastRepo writes a history of a commit a day, all at once. Its files start as forty lines: step1() to step40().
type pastRepo struct {
	*gitrepo.Repo
	t       *testing.T
	files   map[string][]string
	edited  []string
	script  strings.Builder
	commits int
}

func newPastRepo(t *testing.T, paths ...string) *pastRepo {
	t.Helper()
	r := &pastRepo{Repo: gitrepo.New(t), t: t, files: map[string][]string{}}
	for _, path := range paths {
		for i := range 40 {
			r.replace(path, "", fmt.Sprintf("step%d()", i+1))
		}
	}
	r.commit("Start")
	return r
}

// replace puts some lines in place of one, or at the end if that is "".
func (r *pastRepo) replace(path, old string, lines ...string) {
	r.edited = append(r.edited, path)
	if old == "" {
		r.files[path] = append(r.files[path], lines...)
		return
	}
	i := slices.Index(r.files[path], old)
	r.files[path] = slices.Replace(r.files[path], i, i+1, lines...)
}

// commit takes the numbers of the commit's parents, counted from 1, if it does not follow the last one.
func (r *pastRepo) commit(message string, parents ...int) {
	r.commits++
	fmt.Fprintf(&r.script, "commit refs/heads/main\nmark :%d\ncommitter A <a@example.com> %d +0000\ndata %d\n%s\n",
		r.commits, 1_700_000_000+86400*r.commits, len(message), message)
	for i, parent := range parents {
		fmt.Fprintf(&r.script, "%s :%d\n", []string{"from", "merge"}[i], parent)
	}
	for _, path := range slices.Compact(r.edited) {
		text := strings.Join(r.files[path], "\n") + "\n"
		fmt.Fprintf(&r.script, "M 644 inline %s\ndata %d\n%s\n", path, len(text), text)
	}
	r.edited = nil
}

func (r *pastRepo) change(message, path, old string, lines ...string) {
	r.replace(path, old, lines...)
	r.commit(message)
}

// head writes the history so far, and returns its last commit.
func (r *pastRepo) head() string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", "fast-import", "--quiet", "--force")
	cmd.Dir, cmd.Env, cmd.Stdin = r.Dir, gitrepo.Env(), strings.NewReader(r.script.String())
	if out, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%v: %s", err, out)
	}
	return r.Git("rev-parse", "HEAD")
}

// labels returns each case's title with the places of its defects.
func (r *pastRepo) labels(limit int) (labels []string) {
	r.t.Helper()
	r.head()
	cases, err := FromHistory(r.t.Context(), r.Dir, limit)
	if err != nil && !errors.As(err, &HistoryError{}) {
		r.t.Fatal(err)
	}
	for _, c := range cases {
		for _, d := range c.Expected {
			c.Title += fmt.Sprintf(" %s:%d-%d", d.Path, d.StartLine, d.EndLine)
		}
		labels = append(labels, c.Title)
	}
	return labels
}

func TestFromHistoryReviewsTheCommitThatWroteTheBug(t *testing.T) {
	t.Parallel()
	r := newPastRepo(t, "src/é a.go", "b.py")
	r.change("Use the new name", "b.py", "step5()", "renamed()")
	base := r.head()
	r.replace("README.md", "", "More")
	r.replace("src/é a.go", "step38()", "open(path)")
	r.change("Take the first", "src/é a.go", "step20()", "first := items[1]")
	bug := r.head()
	r.change("Start earlier", "src/é a.go", "step1()", "step0()", "step1()")
	r.change("Fix a leak of handles", "src/é a.go", "open(path)", "openAndClose(path)")
	older := r.head()
	r.replace("src/a_test.go", "", "regression()")
	r.change("Fix the crash on a short list\n\nIt read one\ntoo far.\n\nSigned-off-by: A", "src/é a.go",
		"first := items[1]", "first := items[0]")
	fix := r.head()

	cases, err := FromHistory(t.Context(), r.Dir, 10)
	expect.NoError(t, err)
	expect.Equal(t, "the cases", len(cases), 2)
	got := cases[0]
	expect.Contains(t, got.Diff, "\n-step20()\n+first := items[1]\n", "+More")
	got.Diff = ""
	expect.Equal(t, "the buggy case", got, Case{
		ID: bug[:12], Language: "go", Title: "Take the first", GitDir: r.Dir, Base: base, Head: bug, Fix: fix + " " + older,
		Expected: []Defect{
			{Path: "src/é a.go", StartLine: 20, EndLine: 20, Note: "Fix the crash on a short list. It read one too far."},
			{Path: "src/é a.go", StartLine: 38, EndLine: 38, Note: "Fix a leak of handles"},
		},
	})
	expect.Equal(t, "the clean case", cases[1].Head, base)

	var saved bytes.Buffer
	expect.NoError(t, Write(&saved, cases))
	expect.Equal(t, "saved and read again", readText(t, saved.String(), ""), cases)
}

func TestFromHistoryBlamesOnlyWhereItCanBeSure(t *testing.T) {
	t.Parallel()
	const (
		wrong      = "total := discounted(price, customer) + shippingFee"
		right      = "total := discounted(price, customer) - shippingFee"
		fix, found = "Fix the wrong total", "Add totals a.go:11-11"
	)
	for name, c := range map[string]struct {
		later func(r *pastRepo, bug string)
		want  string
	}{
		"past spacing, a comment, a rename and a move": {func(r *pastRepo, _ string) {
			renamed := strings.Replace(wrong, "price", "cost", 1)
			r.change("Indent", "a.go", wrong, "\t"+wrong)
			r.change("Explain", "a.go", "\t"+wrong, wrong+" // The sum")
			r.change("Rename", "a.go", wrong+" // The sum", renamed)
			r.replace("a.go", renamed)
			r.change("Move", "b.go", "", renamed)
			r.change(fix, "b.go", renamed, strings.Replace(renamed, "+", "-", 1))
		}, found},
		"past a line that was wrapped": {func(r *pastRepo, _ string) {
			start, end, _ := strings.Cut(wrong, "discounted")
			r.change("Wrap", "a.go", wrong, start+"tax +", "discounted"+end)
			r.change(fix, "a.go", "discounted"+end, "discounted(price, customer) - shippingFee")
		}, found},
		"an addition inside one commit's code": {func(r *pastRepo, _ string) {
			r.change(fix, "a.go", wrong, wrong, "round(total)")
		}, "Add totals a.go:11-12"},
		"an addition between two commits' code": {func(r *pastRepo, _ string) {
			r.change(fix, "a.go", "show(total)", "show(total)", "round(total)")
		}, ""},
		"lines of two commits": {func(r *pastRepo, _ string) {
			r.replace("a.go", "step30()", "other()")
			r.change(fix, "a.go", wrong, right)
		}, ""},
		"a trailer": {func(r *pastRepo, bug string) {
			r.replace("a.go", "step30()", "other()")
			r.change("Subtract the fee\n\nFixes: "+bug[:12]+` ("Add totals")`, "a.go", wrong, right)
		}, found},
		"a revert": {func(r *pastRepo, bug string) {
			r.replace("a.go", "load(price)")
			r.replace("a.go", "show(total)")
			r.change("Revert \"Add totals\"\n\nThis reverts commit "+bug+".", "a.go", wrong, "step10()")
		}, "Add totals a.go:10-12"},
		"a named removal": {func(r *pastRepo, _ string) {
			r.change("Do less (#7)", "b.go", "step20()")
			r.change("Take the step again\n\nA regression from #7.", "b.go", "step21()", "step20()", "step21()")
		}, "Do less (#7) b.go:19-20"},
		"a mention that blames nothing": {func(r *pastRepo, bug string) {
			r.change("Use the fee introduced in "+bug, "a.go", wrong, right)
		}, ""},
		"a typo":    {func(r *pastRepo, bug string) { r.change("Fix a typo\n\nFixes: "+bug, "a.go", wrong, right) }, ""},
		"a comment": {func(r *pastRepo, _ string) { r.change(fix, "a.go", wrong, wrong+" // Right") }, ""},
		"the root":  {func(r *pastRepo, _ string) { r.change(fix, "a.go", "step30()", "other()") }, ""},
		"a test": {func(r *pastRepo, _ string) {
			r.change("Cover more", "a_test.go", "", "check(1)")
			r.change(fix, "a_test.go", "check(1)", "check(2)")
		}, ""},
		"a huge commit": {func(r *pastRepo, _ string) {
			r.replace("NOTES.md", "", strings.Repeat("More\n", maxCommitLines))
			r.change("Grow", "b.go", "step5()", "grow(1)")
			r.change(fix, "b.go", "grow(1)", "grow(2)")
		}, ""},
		"a fix before the merge": {func(r *pastRepo, _ string) {
			r.change(fix, "a.go", wrong, right)
			r.replace("a.go", right, right)
			r.commit("Merge", 1, 3)
		}, ""},
		"a fix after the merge": {func(r *pastRepo, _ string) {
			r.replace("a.go", wrong, wrong)
			r.commit("Merge", 1, 2)
			r.change(fix, "a.go", wrong, right)
		}, found},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newPastRepo(t, "a.go", "b.go")
			r.change("Add totals", "a.go", "step10()", "load(price)", wrong, "show(total)")
			c.later(r, r.head())
			expect.Equal(t, "the case", strings.Join(r.labels(1), ", "), c.want)
		})
	}
}

func TestFromHistoryTakesOldCodeThatStillStandsForClean(t *testing.T) {
	t.Parallel()
	r := newPastRepo(t, "a.go", "b.go", "vendor/x/x.go")
	r.change("Of like size", "b.go", "step2()", "one()", "two()", "three()")
	r.change("Much smaller", "b.go", "", "four()")
	r.change("Later rewritten", "b.go", "step10()", "five()", "six()")
	r.change("Later added to", "b.go", "step20()", "seven()", "eight()")
	r.change("Only a comment", "b.go", "step30()", "// Why", "step30() // How")
	r.change("Patch the library", "vendor/x/x.go", "step5()", "nine()", "ten()")
	r.change("Add the bug", "a.go", "step5()", "wrong()", "more()")
	r.change("Rewrite", "b.go", "six()", "sixty()")
	r.change("Add to it", "b.go", "seven()", "seven()", "between()")
	r.change("Too new to tell", "b.go", "step35()", "eleven()", "twelve()")
	for range 3 {
		r.commit("Wait")
	}
	r.change("Fix the crash on an empty list", "a.go", "wrong()", "right()")
	expect.Equal(t, "the cases", r.labels(10), []string{"Add the bug a.go:5-5", "Of like size"})
}

func TestFromHistorySaysWhyThereAreNoCases(t *testing.T) {
	r := newPastRepo(t, "a.go")
	r.change("Use the new name", "a.go", "step5()", "renamed()")
	r.change("Fix the crash on an empty list", "a.go", "renamed()", "guarded()")
	r.head()
	shallow, plain := filepath.Join(t.TempDir(), "clone"), t.TempDir()
	r.Git("clone", "--quiet", "--no-local", "--depth=2", r.Dir, shallow)
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(plain))
	for dir, want := range map[string]string{
		gitrepo.New(t).Dir:           "the last 0 commits",
		shallow:                      "for 0 of the 2 cases; run `git fetch --unshallow`",
		plain:                        "not in a git repository",
		filepath.Join(plain, "typo"): "no such folder",
	} {
		if _, err := FromHistory(t.Context(), dir, 2); !errors.As(err, &HistoryError{}) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestKindOfCommit(t *testing.T) {
	for want, subjects := range map[commitKind][]string{
		commitFix: {
			"fix(router): panic on an empty tree (#12)", "APP-12: NPE when the list is empty",
			"Prevent a race in Close", "Fix #12: rounding of totals",
		},
		commitUnclearFix: {
			"Fix typo", "fix: lint", "Fix #12", "Fix some bugs", "Small fix for slot keys", "Fix the flaky test",
			`Revert "Add a cache"`,
			"fixup! Add a cache", "Add retries and fix the timeout",
		},
		commitOther: {
			"Use a fixed size", "Fix #12: Support globs",
			"Add a prefix option", "feat: export as CSV, fixes #12", "Use a fixture", "Trace each call",
		},
		commitUnusable: {"Release 1.2", "v2.0.1", "WIP parser", "Bump the parser"},
	} {
		for _, subject := range subjects {
			if got := kindOf(subject); got != want {
				t.Errorf("%q: got kind %d, want %d", subject, got, want)
			}
		}
	}
}
