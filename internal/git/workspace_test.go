package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
)

func wantPrinted(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s: got %q, want %q", what, text, want)
	}
}

// newWorkspace returns a workspace at a commit that has a.py, lib/b.py and a symbolic link to lib.
func newWorkspace(t *testing.T) (*gitrepo.Repo, *Repo, *Workspace) {
	t.Helper()
	g := gitrepo.New(t)
	g.Write("a.py", "one\ntwo\n")
	g.Write("lib/b.py", "two\n")
	expect.NoError(t, os.Symlink("lib", filepath.Join(g.Dir, "link")))
	start := g.Commit("Start")
	repo := open(t, g.Dir)
	return g, repo, must(repo.Workspace(t.Context(), start))(t)
}

func TestAWorkspaceKeepsItsEditsToItself(t *testing.T) {
	g, _, w := newWorkspace(t)
	ctx := t.Context()
	for _, name := range []string{"../out", ".git/config", "link", "link/b.py", "a.py/below", "lib"} {
		if err := w.WriteFile(ctx, name, nil); !errors.Is(err, ErrBadPath) {
			t.Errorf("writing %s: %v", name, err)
		}
	}
	expect.NoError(t, w.WriteFile(ctx, "a.py", []byte("zero\none\ntwo\n")))
	expect.NoError(t, w.WriteFile(ctx, "lib/c.py", []byte("*two*\n")))
	wantPrinted(t, "files", must(w.List(ctx, "lib"))(t), "[lib/b.py lib/c.py]")
	wantPrinted(t, "the first matches", must(w.Find(ctx, " tw ", 2))(t), "[{a.py 3 two} {lib/b.py 1 two}]")
	wantPrinted(t, "matches of a literal", must(w.Find(ctx, "*two", 9))(t), "[{lib/c.py 1 *two*}]")
	wantPrinted(t, "matches of a blank", must(w.Find(ctx, " ", 9))(t), "[]")

	expect.NoError(t, os.WriteFile(filepath.Join(w.Dir(), "stray"), nil, 0o600))
	unfixed := w.Copy()
	expect.NoError(t, unfixed.Undo(ctx, "a.py"))
	expect.NoError(t, unfixed.Checkout(ctx))
	folder := os.DirFS(w.Dir())
	wantPrinted(t, "the folder", must(fs.Glob(folder, "*"))(t), "[a.py lib link]")
	wantPrinted(t, "a file without its edit", string(must(fs.ReadFile(folder, "a.py"))(t)), "one\ntwo\n")
	wantPrinted(t, "a new file", string(must(fs.ReadFile(folder, "lib/c.py"))(t)), "*two*\n")

	expect.NoError(t, w.Undo(ctx, "lib/c.py"))
	wantFiles(t, w.Since(w.Head), "modified a.py [1]")
	wantPrinted(t, "the user's checkout", g.Git("status", "--porcelain"), "")
}

func TestAWorkspaceCommitBecomesABranch(t *testing.T) {
	g, repo, w := newWorkspace(t)
	ctx, start := t.Context(), w.Head
	expect.NoError(t, w.WriteFile(ctx, "a.py", []byte("zero\none\ntwo\n")))
	expect.NoError(t, w.Commit(ctx, "Count from zero"))
	wantPrinted(t, "log", must(repo.Log(ctx, w.Head, start, 9))(t), "[{"+w.Head+" "+CommitterEmail+" Count from zero}]")
	moved, known := w.Follow(ctx, start, Span{Path: "a.py", First: 1, Last: 2})
	wantPrinted(t, "the old lines", []any{moved, known}, "[{a.py 2 3} true]")
	_, hunk, _ := strings.Cut(must(w.Since(start).Patch(ctx))(t), "+++ b/a.py\n")
	wantPrinted(t, "the patch's hunk", hunk, "@@ -1,2 +1,3 @@\n+zero\n one\n two\n")

	expect.NoError(t, w.SaveBranch(ctx, "fix", ""))
	wantPrinted(t, "the branch", g.Git("rev-parse", "fix"), w.Head)
	if err := w.SaveBranch(ctx, "fix", start); err == nil {
		t.Error("a branch that had moved was overwritten")
	}
	wantPrinted(t, "the fork point", must(repo.ForkPoint(ctx, start, w.Head))(t), start)
	expect.NoError(t, repo.DeleteBranch(ctx, "fix"))
	wantPrinted(t, "the deleted branch", must(repo.Branch(ctx, "fix"))(t), "")
}
