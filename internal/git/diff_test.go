package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

// TestMain keeps the settings of whoever runs the tests away from Open.
func TestMain(m *testing.M) {
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("GIT_CONFIG_GLOBAL", nullDevice)
	os.Exit(m.Run())
}

// must returns a function that passes on a result and fails on an error.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func closing(t *testing.T, r *Repo) *Repo {
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

func open(t *testing.T, dir string) *Repo {
	t.Helper()
	return closing(t, must(Open(t.Context(), dir))(t))
}

// wantFiles compares each file's status, path and added lines.
func wantFiles(t *testing.T, d *Diff, want ...string) []models.File {
	t.Helper()
	files := must(d.Change(t.Context()))(t).Files
	var got []string
	for _, f := range files {
		if f.Binary {
			got = append(got, fmt.Sprint(f.Status, " ", f.Path, " binary"))
		} else {
			got = append(got, fmt.Sprint(f.Status, " ", f.Path, " ", f.Added()))
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	return files
}

func numbered(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintln(&b, "line", i+1)
	}
	return b.String()
}

// forked returns a repository on the branch topic, after both it and main moved on.
func forked(t *testing.T) (g *gitrepo.Repo, root, main, topic string) {
	g = gitrepo.New(t)
	g.Write("root", "r\n")
	root = g.Commit("Root")
	g.Write("on-main", "m\n")
	main = g.Commit("Main")
	g.Git("switch", "-qc", "topic", root)
	g.Write("one", "1\n")
	g.Commit("One")
	g.Write("two", "2\n")
	return g, root, main, g.Commit("Two\n\nBody.")
}

func TestRange(t *testing.T) {
	g, root, main, topic := forked(t)
	parent := g.Git("rev-parse", "topic^")
	orphan := g.Git("commit-tree", "-m", "Orphan", "main^{tree}")
	g.Git("tag", "-am", "Tag", "v1")
	g.Write("topic", "a file named as the branch\n")
	r := open(t, g.Dir)
	both := []string{"added one [1]", "added two [1]"}
	for spec, want := range map[string]struct {
		target, head, subjects string
		files                  []string
	}{
		"main..topic":    {main, topic, "One Two", both},
		"main...v1":      {main, topic, "One Two", both},
		"main..":         {main, topic, "One Two", both},
		"..main":         {topic, main, "Main", []string{"added on-main [1]"}},
		"topic..topic^":  {topic, parent, "", nil},
		"topic...topic^": {topic, parent, "", nil},
		"main...":        {main, topic, "One Two", both},
		"...main":        {topic, main, "Main", []string{"added on-main [1]"}},
		"main..main":     {main, main, "", nil},
		"topic":          {parent, topic, "Two", both[1:]},
		"topic^!":        {parent, topic, "Two", both[1:]},
		root[:8]:         {"", root, "Root", []string{"added root [1]"}},
	} {
		d := must(r.Range(t.Context(), spec))(t)
		wantFiles(t, d, want.files...)
		subjects := strings.Join(must(d.Subjects(t.Context()))(t), " ")
		if d.Target != want.target || d.Head != want.head || subjects != want.subjects {
			t.Errorf("%s: got %s, %s, %q", spec, d.Target, d.Head, subjects)
		}
	}
	wantFiles(t, must(r.Between(t.Context(), "main", "topic"))(t), both...)
	wantFiles(t, must(r.Between(t.Context(), "topic", root))(t))
	wantFiles(t, must(r.Compare(t.Context(), "topic", parent))(t), "deleted two []")
	wantFiles(t, must(r.Compare(t.Context(), root, orphan))(t), "added on-main [1]")
	for _, spec := range []string{"main.." + orphan, "main..." + orphan} {
		if _, err := r.Range(t.Context(), spec); !errors.Is(err, ErrUnrelated) {
			t.Errorf("%s: got %v", spec, err)
		}
	}
	for _, spec := range []string{
		"", "..", "nope", "main..nope", "--all", "--output=x..main", "^main", "main:root", "main^{tree}", "@{u}", "a\x00",
	} {
		if _, err := r.Range(t.Context(), spec); !errors.Is(err, ErrUnknownRevision) {
			t.Errorf("%q: got %v", spec, err)
		}
	}
}

func TestOpenOutsideARepository(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	if _, err := Open(t.Context(), dir); !errors.Is(err, ErrNotRepository) {
		t.Errorf("got %v", err)
	}
	t.Setenv("PATH", dir)
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "install git") {
		t.Errorf("got %v without git", err)
	}
}

func TestDefaultBranch(t *testing.T) {
	g := gitrepo.New(t)
	g.Git("switch", "-qc", "odd")
	g.Commit("Root")
	r := open(t, g.Dir)
	if _, err := r.DefaultBranch(t.Context()); !errors.Is(err, ErrNoDefaultBranch) {
		t.Errorf("got %v", err)
	}
	for _, step := range [][2]string{
		{"branch master", "refs/heads/master"},
		{"symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/stable", "refs/heads/master"},
		{"update-ref refs/remotes/origin/master HEAD", "refs/remotes/origin/master"},
		{"update-ref refs/remotes/origin/stable HEAD", "refs/remotes/origin/stable"},
	} {
		g.Git(strings.Fields(step[0])...)
		if got := must(r.DefaultBranch(t.Context()))(t); got != step[1] {
			t.Errorf("after %s: got %s", step[0], got)
		}
	}
}

func TestIncompleteClonesGetAdvice(t *testing.T) {
	g, _, _, _ := forked(t)
	g.Git("config", "uploadpack.allowFilter", "true")
	clone := func(flags ...string) *Repo {
		dir := t.TempDir()
		g.Git(slices.Concat([]string{"clone", "-q"}, flags, []string{"file://" + filepath.ToSlash(g.Dir), dir})...)
		return open(t, dir)
	}
	shallow := clone("--depth=1", "--no-single-branch")
	for _, spec := range []string{"HEAD", "origin/main..HEAD", "HEAD~1..HEAD"} {
		if _, err := shallow.Range(t.Context(), spec); err == nil || !strings.Contains(err.Error(), "--unshallow") {
			t.Errorf("%s: got %v", spec, err)
		}
	}
	partial := clone("--filter=blob:none")
	if _, err := must(partial.Range(t.Context(), "origin/main"))(t).Change(t.Context()); err == nil ||
		!strings.Contains(err.Error(), "partial clone") {
		t.Errorf("got %v", err)
	}
	if _, err := partial.Tree("origin/main").ReadFile(t.Context(), "on-main"); err == nil ||
		errors.Is(err, os.ErrNotExist) {
		t.Errorf("a file that was not fetched gave %v", err)
	}
}

func TestSettingsCannotAlterADiff(t *testing.T) {
	g := gitrepo.New(t)
	g.Write("a.go", numbered(20))
	g.Write("old", strings.Repeat("moved\n", 20))
	g.Write("sub/keep", "k\n")
	root := g.Commit("Root")
	g.Git("switch", "-qc", "topic")
	g.Git("mv", "old", "sub/größe neu")
	g.Write("a.go", strings.Replace(numbered(20), "line 10", "line  10", 1))
	g.Write(".gitattributes", "*.go -diff\nsub/** binary\n*.png diff\n")
	g.Write("sub/b.txt", "b\n")
	g.Write("z.png", "\x89PNG\x00\x00")
	g.Git("add", "-A")
	g.Git("update-index", "--add", "--cacheinfo", "160000,"+root+",module")
	g.Git("commit", "-qm", "Change")
	g.Write(".git/info/attributes", "* diff=odd\n")
	g.Write(".git/order", "z*\n")
	if err := os.Mkdir(filepath.Join(g.Dir, "module"), 0o750); err != nil {
		t.Fatal(err)
	}
	g.Write(".git/global", `[diff]
noprefix = true
mnemonicPrefix = true
external = false
relative = true
orderFile = .git/order
context = 0
interHunkContext = 99
algorithm = patience
renames = false
renameLimit = 1
submodule = log
ignoreSubmodules = all
suppressBlankEmpty = true
[diff "odd"]
textconv = false
binary = true
[color]
ui = always
[core]
bigFileThreshold = 1
[log]
showSignature = true
[i18n]
logOutputEncoding = UTF-16
`)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(g.Dir, ".git", "global"))
	t.Setenv("GIT_CONFIG_PARAMETERS", "'diff.golang.binary=true'")
	t.Setenv("GIT_DIFF_OPTS", "--unified=0")
	t.Setenv("GIT_EXTERNAL_DIFF", "false")
	t.Setenv("GIT_TRACE", "1")
	t.Setenv("GIT_GLOB_PATHSPECS", "1")
	t.Setenv("LC_ALL", "de_DE.UTF-8")

	r := open(t, filepath.Join(g.Dir, "sub"))
	for _, d := range []*Diff{must(r.Range(t.Context(), "main.."))(t), must(r.Working(t.Context()))(t)} {
		files := wantFiles(t, d, "added .gitattributes [1 2 3]", "modified a.go [10]", "added module [1]",
			"added sub/b.txt [1]", "renamed sub/größe neu []", "added z.png binary")
		subjects := must(d.Subjects(t.Context()))(t)
		if n := len(files[1].Hunks[0].Lines); n != 8 || r.Root() != g.Dir || !slices.Equal(subjects, []string{"Change"}) {
			t.Errorf("got a hunk of %d lines, root %s and subjects %q", n, r.Root(), subjects)
		}
	}
}

func TestTextThatGitCallsBinary(t *testing.T) {
	g := gitrepo.New(t)
	g.Write("a.js", numbered(5))
	g.Write("b.js", "\xff\x00\x00\n")
	g.Write("c.bin", "\xff\x00\x00\n")
	g.Write("d.conf", numbered(2000))
	g.Commit("Root")
	g.Write("d.conf", numbered(2000)+"# \x00\xff\n")
	g.Write("e.dat", numbered(9)+"\x00")
	g.Write("a.js", numbered(5)+"run() // \x00\n")
	g.Write("b.js", "run()\n")
	g.Write("c.bin", "\xfe\x00\x00\n")
	g.Commit("Change")
	files := wantFiles(t, must(open(t, g.Dir).Range(t.Context(), "HEAD"))(t),
		"modified a.js [6]", "modified b.js [1]", "modified c.bin binary", "modified d.conf [2001]", "added e.dat binary")
	if n := files[1].ChangedLines(); n != 1 {
		t.Errorf("the old binary is in the diff: %d changed lines", n)
	}
}
