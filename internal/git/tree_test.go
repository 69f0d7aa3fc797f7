package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

func TestReadFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and odd file names")
	}
	g := gitrepo.New(t)
	outside := filepath.Join(t.TempDir(), "outside")
	err := os.WriteFile(outside, []byte("private"), 0o600)
	for _, path := range []string{"AGENTS.md", "dir/a 1", "two\nlines"} {
		g.Write(path, "rules")
	}
	g.Write("large", strings.Repeat("x", maxFileBytes+1))
	for link, target := range map[string]string{
		"CLAUDE.md": "AGENTS.md", "dir/up": "../AGENTS.md", "via": "dir", "out": outside, "loop": "loop", "dangling": "none",
	} {
		err = errors.Join(err, os.Symlink(target, filepath.Join(g.Dir, link)))
	}
	must(g.Commit("Root"), err)(t)
	r := open(t, g.Dir)
	for name, read := range map[string]func(context.Context, string) ([]byte, error){
		"tree": r.Tree("HEAD").ReadFile, "work tree": r.WorkTree().ReadFile,
	} {
		if _, err := read(t.Context(), "large"); !errors.Is(err, models.ErrTooLarge) {
			t.Errorf("%s: large gave %v", name, err)
		}
		for _, path := range []string{
			"", "none 1", "no\nne", "dir", "out", "loop", "dangling", "AGENTS.md/x", "../x", outside, ".git/config",
		} {
			if _, err := read(t.Context(), path); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: %q gave %v", name, path, err)
			}
		}
		for _, path := range []string{"AGENTS.md", "CLAUDE.md", "dir/up", "via/a 1", "two\nlines"} {
			if got, err := read(t.Context(), path); string(got) != "rules" {
				t.Errorf("%s: %q gave %q, %v", name, path, got, err)
			}
		}
	}
	listed := must(r.Tree("HEAD").Files(t.Context(), "none", "dir", "via", "out", "AGENTS.md"))(t)
	if got := strings.Join(listed, ","); got != "dir/a 1,dir/up,via/a 1,via/up" {
		t.Errorf("listed %s", got)
	}
	if _, err := r.Tree("nope").ReadFile(t.Context(), "AGENTS.md"); !errors.Is(err, ErrUnknownRevision) {
		t.Errorf("got %v", err)
	}
}
