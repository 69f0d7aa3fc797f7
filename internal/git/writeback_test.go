//go:build unix

package git

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakekey"
	"sotto/internal/testbed/gitrepo"
)

// fixed returns a diff from the uncommitted work in which "bad" becomes "good" in each file. A missing file is added.
func fixed(t *testing.T, g *gitrepo.Repo, paths ...string) *Diff {
	t.Helper()
	ctx := t.Context()
	repo := must(Open(ctx, g.Dir))(t)
	t.Cleanup(func() { repo.Close() })
	work := must(repo.Uncommitted(ctx))(t)
	must(work.Change(ctx))(t)
	base := must(work.Commit(ctx))(t)
	w := must(repo.Workspace(ctx, base))(t)
	for _, path := range paths {
		content, err := w.ReadFile(ctx, path)
		if err != nil {
			content = []byte("new\n")
		}
		expect.NoError(t, w.WriteFile(ctx, path, []byte(strings.ReplaceAll(string(content), "bad", "good"))))
	}
	return w.Since(base)
}

func onDisk(t *testing.T, g *gitrepo.Repo, path string) string {
	return string(must(os.ReadFile(filepath.Join(g.Dir, path)))(t))
}

func TestWritingToTheWorkTreeKeepsEndingsModesAndGit(t *testing.T) {
	t.Parallel()
	g := gitrepo.New(t)
	g.Write(".gitattributes", "*.txt text\n")
	g.Commit("Start")
	files := map[string]string{
		"converted.txt": "a\r\nbad\r\nb", "mixed.txt": "a\n\r\nbad\r\n\nb\r\n", "stored.bat": "\ufeffa\r\nbad\r\n",
		"run.sh": "caf\xe9 bad\n",
	}
	for path, text := range files {
		g.Write(path, text)
	}
	expect.NoError(t, os.Chmod(filepath.Join(g.Dir, "run.sh"), 0o770))
	g.Git("add", "run.sh")
	before := snapshot(t, filepath.Join(g.Dir, ".git"))

	d := fixed(t, g, "converted.txt", "mixed.txt", "stored.bat", "run.sh", "new/dir/file")
	expect.NoError(t, d.WriteToWorkTree(t.Context()))
	for path, text := range files {
		expect.Equal(t, path, onDisk(t, g, path), strings.ReplaceAll(text, "bad", "good"))
	}
	expect.Equal(t, "the new file", onDisk(t, g, "new/dir/file"), "new\n")
	expect.Equal(t, "the mode", must(os.Stat(filepath.Join(g.Dir, "run.sh")))(t).Mode(), 0o770)
	expect.Equal(t, "git's folder is the same", maps.Equal(snapshot(t, filepath.Join(g.Dir, ".git")), before), true)
}

func TestNothingIsWrittenIfAFileHasChanged(t *testing.T) {
	t.Parallel()
	moveAndLink := func(t *testing.T, g *gitrepo.Repo, path string) {
		moved := filepath.Join(g.Dir, "moved")
		expect.NoError(t, os.Rename(filepath.Join(g.Dir, path), moved))
		expect.NoError(t, os.Symlink(moved, filepath.Join(g.Dir, path)))
	}
	for name, meanwhile := range map[string]func(*testing.T, *gitrepo.Repo){
		"edited":          func(_ *testing.T, g *gitrepo.Repo) { g.Write("src/b", "bad\nmore\n") },
		"made":            func(_ *testing.T, g *gitrepo.Repo) { g.Write("z", "mine\n") },
		"deleted":         func(t *testing.T, g *gitrepo.Repo) { expect.NoError(t, os.Remove(g.Dir+"/src/b")) },
		"a link":          func(t *testing.T, g *gitrepo.Repo) { moveAndLink(t, g, "src/b") },
		"a linked folder": func(t *testing.T, g *gitrepo.Repo) { moveAndLink(t, g, "src") },
	} {
		t.Run(name, func(t *testing.T) {
			g := gitrepo.New(t)
			g.Write("a", "bad\n")
			g.Write("src/b", "bad\n")
			d := fixed(t, g, "a", "src/b", "z")
			meanwhile(t, g)
			before := snapshot(t, g.Dir)
			if err := d.WriteToWorkTree(t.Context()); !errors.Is(err, ErrWorkTreeChanged) {
				t.Errorf("got %v", err)
			}
			expect.Equal(t, "the files are the same", maps.Equal(snapshot(t, g.Dir), before), true)
		})
	}
}

func TestAWriteThatFailsTakesBackTheOthers(t *testing.T) {
	t.Parallel()
	g := gitrepo.New(t)
	g.Write("a", "bad\n")
	before := snapshot(t, g.Dir)
	// Only once its folder has been made does the file system refuse so long a name.
	err := fixed(t, g, "a", "b/new", "c/"+strings.Repeat("n", 300)).WriteToWorkTree(t.Context())
	expect.Equal(t, "it failed", err != nil, true)
	expect.Equal(t, "the files are the same", maps.Equal(snapshot(t, g.Dir), before), true)
	expect.Equal(t, "what is in the root", len(must(os.ReadDir(g.Dir))(t)), len([]string{".git", "a"}))
}

func TestAPatchLeavesOutASecretWhereItCan(t *testing.T) {
	t.Parallel()
	token := fakekey.Token(1)
	for between, needed := range map[string]bool{"\nx\n": false, "\n": true, " ": true} {
		g, text := gitrepo.New(t), "key = '"+token+"'"+between+"bad\ny\n"
		g.Write("a.py", text)
		patch := must(fixed(t, g, "a.py").PatchToApply(t.Context()))(t)
		fakekey.ExpectNoTrace(t, "the patch", patch.Masked, token)
		expect.Equal(t, "it needs the secret", patch.NeedsSecret, needed)
		g.Write("fix.patch", map[bool]string{true: patch.Unmasked, false: patch.Masked}[needed])
		g.Git("apply", "fix.patch")
		expect.Equal(t, "the file", onDisk(t, g, "a.py"), strings.Replace(text, "bad", "good", 1))
	}
}
