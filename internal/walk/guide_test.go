package walk_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sotto/chunker"
	"sotto/inference"
	"sotto/internal/cache"
	"sotto/internal/git"
	"sotto/internal/source/related"
	"sotto/internal/source/syntax"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/gitrepo"
	"sotto/internal/walk"
	"sotto/models"
)

var parser = syntax.NewParser("")

type files = map[string]string

func explains(fakemodel.Call) fakemodel.Reply {
	return fakemodel.Reply{Text: `{"purpose": "One. Two. Three. Four.", "approach": "So.", "impact": "None."}`}
}

// configWithModel returns a Config with the smallest window. The fake refuses a prompt that overflows it.
func configWithModel(t *testing.T, answer func(fakemodel.Call) fakemodel.Reply) (walk.Config, *fakemodel.Server) {
	server := fakemodel.New(t, answer)
	client, err := inference.Connect(t.Context(), inference.Config{URLs: []string{server.URL}, Model: "m", Window: 2048})
	expect.NoError(t, err)
	return walk.Config{Model: client, Syntax: parser}, server
}

func commit(repo *gitrepo.Repo, message string, written files) string {
	for path, text := range written {
		repo.Write(path, text)
	}
	return repo.Commit(message)
}

func guideForRange(t *testing.T, c walk.Config, repo *gitrepo.Repo, spec string) *walk.Guide {
	t.Helper()
	opened, err := git.Open(t.Context(), repo.Dir)
	expect.NoError(t, err)
	t.Cleanup(func() { opened.Close() })
	c.Diff, err = opened.Range(t.Context(), spec)
	expect.NoError(t, err)
	c.Input.Change, err = c.Diff.Change(t.Context())
	expect.NoError(t, err)
	c.Input.Source = related.NewSource(c.Diff, parser)
	g, err := walk.New(t.Context(), c)
	expect.NoError(t, err)
	return g
}

func guideForPatch(t *testing.T, c walk.Config, patch string) *walk.Guide {
	t.Helper()
	change, err := chunker.Parse(strings.NewReader(patch))
	expect.NoError(t, err)
	c.Input.Change = change
	g, err := walk.New(t.Context(), c)
	expect.NoError(t, err)
	return g
}

func newFile(path string, lines ...string) string {
	return fmt.Sprintf("--- /dev/null\n+++ b/%s\n@@ -0,0 +1,%d @@\n+%s\n", path, len(lines), strings.Join(lines, "\n+"))
}

func TestDefinitionsThenUsesThenTestsThenTrivialSteps(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	commit(repo, "Start", files{
		"z.py": "def rate():\n    return 1\n", "i.py": "import a\n", "j.py": "import a\n", "old.txt": "kept\n",
		"go.sum": "a\n",
	})
	repo.Git("mv", "old.txt", "new.txt")
	commit(repo, "Tax", files{
		"a_test.py": "def test_page():\n    assert page()\n", "b.py": "def page():\n    return total()\n",
		"c.py": "def total():\n    return rate()\n",
		"z.py": "def rate():\n    return 2\n", "i.py": "import b\n", "j.py": "import c\n", "go.sum": "b\n",
	})
	c, server := configWithModel(t, explains)
	g := guideForRange(t, c, repo, "HEAD")
	expect.Equal(t, "calls to order it", len(server.Calls()), 0)
	g.SetFindings([]models.Finding{{Path: "c.py", StartLine: 2}, {Path: "c.py", StartLine: 9}})
	expect.NoError(t, g.ExplainAll(t.Context(), nil))
	var got []string
	w := g.Walkthrough()
	for _, s := range w.Steps {
		got = append(got, fmt.Sprint(s.Role, " ", s.Title, " ", len(s.Hunks), len(s.Findings)))
	}
	expect.Equal(t, "steps, with their hunks and findings", got, []string{
		"definition z.py: rate 1 0", "definition c.py: total 1 1", "use b.py: page 1 0", "test a_test.py: test_page 1 0",
		"trivial Skipped files 1 0", "trivial Imports 2 0", "trivial Renames 1 0",
	})
	expect.Equal(t, "calls", len(server.Calls()), 4)
	expect.Equal(t, "the rest", []any{w.Steps[0].Purpose, len(w.Unplaced), w.Complete}, []any{"One. Two. Three.", 1, true})
}

func TestALargeHunkIsSplitAndALimitIsSaid(t *testing.T) {
	t.Parallel()
	c, _ := configWithModel(t, explains)
	lines := make([]string, 400)
	for i := range lines {
		lines[i] = fmt.Sprintf("print(%d)", i)
	}
	g := guideForPatch(t, c, newFile("big.py", lines...))
	expect.NoError(t, g.ExplainAll(t.Context(), nil))
	var parts []string
	for _, s := range g.Walkthrough().Steps {
		parts = append(parts, s.Hunks[0].Diff)
	}
	expect.Equal(t, "split and complete", len(parts) > 1 && g.Walkthrough().Complete, true)
	expect.Equal(t, "lines", strings.Join(parts, "\n"), "+"+strings.Join(lines, "\n+"))

	patch := newFile("a.py", "a()") + newFile("b.py", "b()")
	for i := range 60 {
		patch += newFile(fmt.Sprint(i, ".py"), "run()")
	}
	w := guideForPatch(t, c, patch).Walkthrough()
	said := strings.Join(w.Warnings, "\n")
	if len(w.Steps) != 60 || w.Complete || !strings.Contains(said, "left out of: 58.py, 59.py.") {
		t.Errorf("%d steps, complete %v: %s", len(w.Steps), w.Complete, said)
	}
}

func TestAStepIsAskedOnceAndAFailureIsNotKept(t *testing.T) {
	t.Parallel()
	var recovered atomic.Bool
	c, server := configWithModel(t, func(call fakemodel.Call) fakemodel.Reply {
		if !recovered.Load() {
			return fakemodel.Reply{Status: http.StatusUnauthorized}
		}
		return explains(call)
	})
	c.Cache = cache.New(t.TempDir(), 1<<20)
	const patch = "--- a/a.py\n+++ b/a.py\n@@ -%d +%[1]d @@\n-a()\n+b()\n"
	g := guideForPatch(t, c, fmt.Sprintf(patch, 1)+newFile("b.py", "c()"))
	if err := g.ExplainAll(
		t.Context(),
		nil,
	); err == nil || g.Walkthrough().Complete ||
		g.Walkthrough().Steps[1].Unexplained == "" {
		t.Fatalf("%v: %+v", err, g.Walkthrough())
	}
	expect.Equal(t, "calls to a server that refuses", len(server.Calls()), 1)

	recovered.Store(true)
	g = guideForPatch(t, c, fmt.Sprintf(patch, 1))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if e, err := g.Explain(t.Context(), 0); err != nil || e.Approach != "So." {
				t.Error(e, err)
			}
		})
	}
	group.Wait()
	expect.NoError(t, guideForPatch(t, c, fmt.Sprintf(patch, 70)).ExplainAll(t.Context(), nil))
	expect.Equal(t, "calls, after the hunk has moved", len(server.Calls()), 2)
	prompt := server.Calls()[1].Prompt
	expect.Equal(t, "the hunk has no numbers", strings.Contains(prompt, "in a.py\n- a()\n+ b()\n\n"), true)
	c.Input.Repository = "another"
	expect.NoError(t, guideForPatch(t, c, fmt.Sprintf(patch, 70)).ExplainAll(t.Context(), nil))
	expect.Equal(t, "calls, in another repository", len(server.Calls()), 3)
}

func TestAnUnusableAnswerCostsOneStep(t *testing.T) {
	t.Parallel()
	c, _ := configWithModel(t, func(call fakemodel.Call) fakemodel.Reply {
		if strings.Contains(call.Prompt, "a.py") {
			return fakemodel.Reply{Text: `{"purpose": " ", "approach": "", "impact": ""}`}
		}
		return explains(call)
	})
	g := guideForPatch(t, c, newFile("a.py", "a()")+newFile("b.py", "b()"))
	expect.NoError(t, g.ExplainAll(t.Context(), nil))
	w := g.Walkthrough()
	expect.Equal(t, "steps", []any{w.Complete, w.Steps[0].Unexplained, w.Steps[1].Impact},
		[]any{false, "The model gave no usable answer.", "None."})
	_, err := g.Explain(t.Context(), 0)
	expect.Equal(t, "a bad answer", errors.Is(err, inference.ErrBadAnswer), true)
}
