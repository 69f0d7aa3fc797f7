//go:build unix

package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sotto/internal/testbed/expect"
)

func open(t *testing.T, opts Options) *Box {
	t.Helper()
	if opts.Tree == "" {
		opts.Tree = t.TempDir()
	}
	b, err := New(t.Context(), opts)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, b.Close()) })
	return b
}

func run(t *testing.T, b *Box, line string, args ...string) Result {
	t.Helper()
	result, err := b.Run(t.Context(), Command{Line: line, Args: args})
	expect.NoError(t, err)
	return result
}

func write(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		expect.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		expect.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755))
	}
	return dir
}

// checkBasics is what holds with bubblewrap and without.
func checkBasics(t *testing.T, unconfined bool) {
	t.Setenv("SOTTO_GITEA_TOKEN", "hunter2")
	modules := write(t, t.TempDir(), map[string]string{"a.js": "module"})
	b := open(t, Options{
		Unconfined: unconfined, OutputKB: 4, Env: []string{"MINE=1", "GOFLAGS=-tags=x"},
		Mounts: []string{modules + ":web/node_modules"},
	})
	expect.Equal(t, "arguments", run(t, b, `printf '%s|'`, "a b", "$(echo x); *", "").Output, "a b|$(echo x); *||")
	expect.Equal(t, "result", run(t, b, `echo "$PWD/a.go"; printf '\377' >&2; exit 3`), Result{3, "a.go\n\uFFFD", ""})
	expect.Equal(t, "variables", run(t, b, `echo "$SOTTO_GITEA_TOKEN|$MINE|$GOFLAGS"`).Output,
		"|1|-buildvcs=false -tags=x\n")
	run(t, b, `echo kept >"$HOME/cache"; mkdir -p sub/.git/hooks; chmod 0 sub/.git sub`)
	expect.Equal(t, "scratch and mount", run(t, b, `cat "$HOME/cache" web/node_modules/a.js`).Output, "kept\nmodule")
	expect.Equal(t, "left in the tree", glob(b.opts.Tree, "*", "*/*"), []string{filepath.Join(b.opts.Tree, "sub")})
	loud := run(t, b, "yes")
	expect.Equal(t, "output limit", []any{loud.Limit, len(loud.Output), loud.Exit}, []any{"output", 4096, exitKilled})
	write(t, b.opts.Tree, map[string]string{"it's here/a": "inner"})
	for dir, want := range map[string]int{"it's here": 0, "absent": 127} {
		result, err := b.In(dir).Run(t.Context(), Command{Line: "grep -q", Args: []string{"inner", "a"}})
		expect.NoError(t, err)
		expect.Equal(t, "in "+dir, result.Exit, want)
	}
	b.opts.Timeout = 300 * time.Millisecond
	expect.Equal(t, "time limit", run(t, b, "sleep 60").Limit, "time")
}

func TestUnconfined(t *testing.T) { checkBasics(t, true) }

func TestMissingBubblewrap(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := New(t.Context(), Options{Tree: t.TempDir()}); !errors.Is(err, ErrUnavailable) {
		t.Fatalf("got %v", err)
	}
}

func TestBadOptions(t *testing.T) {
	home := write(t, t.TempDir(), map[string]string{".ssh/key": "", "data/db": "", "deps/a": ""})
	t.Setenv("HOME", home)
	for mount, want := range map[string]string{
		"~": "home folder", "/": "home folder", "~/.ssh": "never shown", "~/data/db": "never shown", "deps": "must start",
		"~/absent": "no such file", "~/deps:../up": "inside the tree", "~/deps:.git/hooks": "inside the tree",
		"~/deps:": "inside the tree",
	} {
		_, err := New(t.Context(), Options{
			Tree: t.TempDir(), Unconfined: true, Mounts: []string{mount}, Hidden: []string{home + "/data"},
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", mount, err, want)
		}
	}
	b := open(t, Options{Unconfined: true})
	for _, c := range []Command{
		{},
		{Line: "true;", Args: []string{"id"}},
		{Line: "true # x", Args: []string{"a"}},
		{Line: "true", Env: []string{"A"}},
	} {
		if _, err := b.Run(t.Context(), c); err == nil {
			t.Errorf("ran %+v", c)
		}
	}
}

func TestPathsBecomeRelative(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"at /app/a.js:1 (file:///app/b.js)": "at a.js:1 (b.js)", "in /app, '/app'": "in ., '.'", `"\t/app/a.go"`: `"\ta.go"`,
		"web/app/a.js ../app/a /apple /app-2/a": "web/app/a.js ../app/a /apple /app-2/a", "/app/app/app/a": "app/app/a",
	} {
		expect.Equal(t, text, replaceFolder(text, "/app", ""), want)
	}
}
