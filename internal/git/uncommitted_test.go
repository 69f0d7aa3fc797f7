package git

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sotto/internal/testbed/gitrepo"
)

// snapshot hashes every file below dir, git's own included.
func snapshot(t *testing.T, dir string) map[string][sha256.Size]byte {
	t.Helper()
	sums := map[string][sha256.Size]byte{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			sums[path] = sha256.Sum256(must(os.ReadFile(path))(t))
		}
		return err
	})
	return must(sums, err)(t)
}

func TestUncommittedWork(t *testing.T) {
	g, _, main, _ := forked(t)
	g.Git("config", "core.splitIndex", "true")
	g.Write("root", "r\nstaged\n")
	g.Git("add", "root")
	g.Write("root", "r\nstaged\nunstaged\n")
	g.Write("intended", "i\n")
	g.Git("add", "-N", "intended")
	g.Write(".git/info/exclude", "*.log\n")
	g.Write("ignored.log", "x\n")
	g.Write("new/[a] b", "untracked\n")
	g.Write("large.bin", strings.Repeat("\x00", maxFileBytes+1))
	g.Git("init", "-q", "nested")
	g.Write(".git/hooks/post-index-change", "#!/bin/sh\ntouch hook-ran\n")
	if err := errors.Join(os.Remove(filepath.Join(g.Dir, "two")),
		os.Chmod(filepath.Join(g.Dir, ".git/hooks/post-index-change"), 0o700)); err != nil {
		t.Fatal(err)
	}
	before := snapshot(t, g.Dir)

	r := open(t, filepath.Join(g.Dir, "new"))
	working, staged := must(r.Working(t.Context()))(t), must(r.Staged(t.Context()))(t)
	if !maps.Equal(before, snapshot(t, g.Dir)) {
		t.Error("the repository was altered")
	}
	g.Write("root", "a later edit\n")
	wantFiles(t, working, "added intended [1]", "added new/[a] b [1]", "added one [1]", "modified root [2 3]",
		"added large.bin binary")
	wantFiles(t, staged, "modified root [2]")
	for d, want := range map[*Diff]string{working: "r\nstaged\nunstaged\n", staged: "r\nstaged\n"} {
		now, old := must(d.ReadFile(t.Context(), "root"))(t), must(d.ReadOldFile(t.Context(), "root"))(t)
		if string(now) != want || string(old) != "r\n" || d.Target != main || d.Head != "" {
			t.Errorf("got %q from %q, target %s, head %s", now, old, d.Target, d.Head)
		}
	}
}

func TestNoCommitsYet(t *testing.T) {
	g := gitrepo.New(t)
	r := open(t, g.Dir)
	wantFiles(t, must(r.Working(t.Context()))(t))
	g.Write("a", "a\n")
	d := must(r.Working(t.Context()))(t)
	wantFiles(t, d, "added a [1]")
	wantFiles(t, must(r.Staged(t.Context()))(t))
	if _, err := r.Tree(d.Target).ReadFile(t.Context(), "a"); !errors.Is(err, fs.ErrNotExist) ||
		len(must(d.Subjects(t.Context()))(t)) > 0 {
		t.Errorf("got %v from the target", err)
	}
}

func TestWorkingKeepsTheUsersLineEndings(t *testing.T) {
	g := gitrepo.New(t)
	g.Git("switch", "-qc", "odd")
	g.Write("a", "1\n2\n")
	g.Commit("Root")
	g.Git("config", "core.autocrlf", "true")
	g.Git("config", "core.safecrlf", "true")
	g.Write("a", "1\r\n2\r\n3\n")
	wantFiles(t, must(open(t, g.Dir).Working(t.Context()))(t), "modified a [3]")
}

func TestOtherKindsOfCheckout(t *testing.T) {
	g, _, _, _ := forked(t)
	linked := filepath.Join(t.TempDir(), "linked")
	g.Git("worktree", "add", "-q", "--detach", linked, "topic^")
	wantFiles(t, must(open(t, linked).Working(t.Context()))(t), "added one [1]")

	g.Git("sparse-checkout", "set", "--no-cone", "/root")
	g.Write("outside", "o\n")
	wantFiles(t, must(open(t, g.Dir).Working(t.Context()))(t), "added one [1]", "added outside [1]", "added two [1]")

	bare := t.TempDir()
	g.Git("clone", "-q", "--bare", ".", bare)
	r := open(t, bare)
	wantFiles(t, must(r.Range(t.Context(), "topic"))(t), "added two [1]")
	if _, err := r.Working(t.Context()); !errors.Is(err, ErrNoWorkTree) {
		t.Errorf("got %v in a bare repository", err)
	}

	long := filepath.Join(g.Dir, "long")
	g.Git("init", "-q", "--object-format=sha256", long)
	g.Write("long/a", "a\n")
	wantFiles(t, must(open(t, long).Working(t.Context()))(t), "added a [1]")
}

func TestStagedUsesTheIndexOfAHook(t *testing.T) {
	g, _, _, _ := forked(t)
	g.Write("root", "r\nmore\n")
	g.Git("add", "root")
	g.Write(".git/next-index", string(must(os.ReadFile(filepath.Join(g.Dir, ".git", "index")))(t)))
	g.Git("restore", "--staged", "root")
	t.Setenv("GIT_INDEX_FILE", ".git/next-index")
	wantFiles(t, must(open(t, g.Dir).Staged(t.Context()))(t), "modified root [2]")
}

func TestConflicts(t *testing.T) {
	g, root, _, _ := forked(t)
	g.Write("on-main", "other\n")
	g.Commit("Clash")
	g.Git("read-tree", "-m", root, "HEAD", "main")
	r := open(t, g.Dir)
	if _, err := r.Staged(t.Context()); err == nil || !strings.Contains(err.Error(), "resolve the conflicts") {
		t.Errorf("got %v", err)
	}
	wantFiles(t, must(r.Working(t.Context()))(t), "added on-main [1]", "added one [1]", "added two [1]")
}
