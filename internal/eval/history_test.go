package eval

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sotto/internal/git"
	"sotto/internal/pipeline/target"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
	"sotto/review"
)

// A pastRepo is a repository whose files start as forty lines: step1() to step40().
type pastRepo struct {
	*gitrepo.Repo
	files map[string][]string
}

func newPastRepo(t *testing.T, paths ...string) pastRepo {
	t.Helper()
	r := pastRepo{gitrepo.New(t), map[string][]string{}}
	for _, path := range paths {
		for i := range 40 {
			r.files[path] = append(r.files[path], fmt.Sprintf("step%d()", i+1))
		}
		r.set(path, 1, "step1()")
	}
	r.Commit("Start")
	return r
}

func (r pastRepo) set(path string, line int, text string) {
	r.files[path][line-1] = text
	r.Write(path, strings.Join(r.files[path], "\n")+"\n")
}

// change commits new text for a line, and returns the ID that its case would have.
func (r pastRepo) change(subject, path string, line int, text string) string {
	r.set(path, line, text)
	return r.Commit(subject)[:12]
}

func casesFromHistory(t *testing.T, dir string, limit int) (cases []Case, ids []string) {
	t.Helper()
	cases, err := FromHistory(t.Context(), dir, limit)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		ids = append(ids, c.ID)
	}
	return cases, ids
}

func TestFromHistoryReversesAFix(t *testing.T) {
	r := newPastRepo(t, "src/a.go", "src/a_test.go", "b é.py")
	clean := r.change("Use the new name", "b é.py", 5, "renamed()")
	r.set("src/a_test.go", 1, "regression()")
	fix := r.change("Fix the crash on an empty list", "src/a.go", 20, "guarded()")

	cases, ids := casesFromHistory(t, filepath.Join(r.Dir, "src"), 10)
	if !slices.Equal(ids, []string{fix, clean}) {
		t.Fatalf("got %q, want %s and %s", ids, fix, clean)
	}
	bug := cases[0]
	if want := []Defect{{"src/a.go", 20, 20, "Fix the crash on an empty list", ""}}; !slices.Equal(bug.Expected, want) ||
		bug.Language != "go" {
		t.Errorf("got %v in %s, want %v", bug.Expected, bug.Language, want)
	}
	if !strings.Contains(bug.Diff, "\n-guarded()\n+step20()\n") || strings.Contains(bug.Diff, "regression") ||
		bug.Title != "Update a.go" {
		t.Errorf("the case is not the bare reversal: %s\n%s", bug.Title, bug.Diff)
	}
	if c := cases[1]; len(c.Expected) != 0 || !strings.Contains(c.Diff, "\n+renamed()\n") || c.Title != "Update b é.py" {
		t.Errorf("the clean case: %+v", c)
	}

	var saved bytes.Buffer
	if err := Write(&saved, cases); err != nil {
		t.Fatal(err)
	}
	if read, err := Read(&saved, ""); err != nil || !reflect.DeepEqual(read, cases) {
		t.Errorf("saved and read again: %v\n got %+v\nwant %+v", err, read, cases)
	}
}

func TestFromHistoryHidesTheFixFromTheReviewer(t *testing.T) {
	r := newPastRepo(t, "a.go")
	r.change("Use the new name", "a.go", 5, "renamed()")
	r.change("Fix the crash on an empty list", "a.go", 20, "guarded()")
	cases, _ := casesFromHistory(t, r.Dir, 1)
	repo, err := git.Open(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	change, _ := cases[0].change() // FromHistory has parsed it.
	opened := target.Target{Input: review.Input{Change: change}}
	if err := addRepository(t.Context(), &opened, repo, cases[0]); err != nil {
		t.Fatal(err)
	}
	in := opened.Input
	if text, err := in.Source.ReadFile(t.Context(), "a.go"); err != nil || !bytes.Contains(text, []byte("step20()")) {
		t.Errorf("the new side is not the buggy file: %v\n%s", err, text)
	}
	if past, err := in.Index.Related(t.Context(), in.Change.Files[0], models.RelationHistory); err != nil ||
		len(past) > 0 {
		t.Errorf("history: %v, %v", past, err)
	}
}

func TestFromHistoryLeavesOutDoubtfulCommits(t *testing.T) {
	r := newPastRepo(t, "a.go", "b.go", "a_test.go", "vendor/x/x.go", "README.md")
	clean := r.change("Use the new name", "a.go", 2, "renamed()")
	r.change("Add the faulty call", "a.go", 10, "faulty()")
	r.change("Try a cache", "a.go", 15, "cached()")
	r.change(`Revert "Try a cache"`, "a.go", 15, "step15()")
	r.change("Explain a step", "a.go", 20, "step20() // It must come first.")
	r.change("Indent a step", "a.go", 22, "\tstep22()")
	r.change("Cover more", "a_test.go", 5, "more()")
	r.change("Patch the library", "vendor/x/x.go", 5, "patched()")
	r.change("Say more", "README.md", 5, "more")
	r.change("Grow a lot", "b.go", 30, strings.Repeat("more()\n", maxEditLines+1))
	r.set("b.go", 5, "both()")
	r.change("Touch two files", "a.go", 25, "both()")
	r.change("Fix a typo", "a.go", 30, "spelt()")
	older := r.change("Fix a leak of handles", "a.go", 35, "closed()")
	fix := r.change("Fix the crash on an empty list", "a.go", 10, "mended()")

	// The older fix would be paired with any other change that passed for clean.
	if _, ids := casesFromHistory(t, r.Dir, 10); !slices.Equal(ids, []string{fix, clean}) {
		t.Errorf("got %q, want %s and %s, and nothing for %s", ids, fix, clean, older)
	}
}

func TestFromHistoryPairsChangesOfOneShape(t *testing.T) {
	r := newPastRepo(t, "a.go", "b.go")
	r.change("Call more", "b.go", 5, "step5()\nextra()")
	removal := r.change("Call less", "b.go", 5, "step5()")
	r.change("Call much more", "b.go", 30, "one()\ntwo()\nthree()")
	fix := r.change("Fix a leak of handles", "a.go", 20, "step20()\nclose()")

	cases, ids := casesFromHistory(t, r.Dir, 2)
	if !slices.Equal(ids, []string{fix, removal}) {
		t.Fatalf("got %q, want %s and %s", ids, fix, removal)
	}
	if d := cases[0].Expected[0]; d.StartLine != 20 || d.EndLine != 21 {
		t.Errorf("a removal stands on %d to %d, want the lines beside it", d.StartLine, d.EndLine)
	}
}

func TestFromHistorySaysWhyThereAreNoCases(t *testing.T) {
	r := newPastRepo(t, "a.go")
	r.change("Use the new name", "a.go", 5, "renamed()")
	shallow, plain := filepath.Join(t.TempDir(), "clone"), t.TempDir()
	r.Git("clone", "--quiet", "--no-local", "--depth=1", r.Dir, shallow)
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(plain))
	for dir, want := range map[string]string{
		r.Dir:                        "gave 0 and 1",
		gitrepo.New(t).Dir:           "the last 0 commits",
		shallow:                      "git fetch --unshallow",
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
		commitOther:    {"Add a prefix option", "feat: export as CSV, fixes #12", "Use a fixture", "Trace each call"},
		commitUnusable: {"Release 1.2", "v2.0.1", "WIP parser", "Bump the parser"},
	} {
		for _, subject := range subjects {
			if got := kindOf(subject); got != want {
				t.Errorf("%q: got kind %d, want %d", subject, got, want)
			}
		}
	}
}
