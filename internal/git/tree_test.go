package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"sotto/chunker"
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
	if _, err := r.Tree("nope").ReadFile(t.Context(), "AGENTS.md"); !errors.Is(err, ErrUnknownRevision) {
		t.Errorf("got %v", err)
	}
}

func TestFunctions(t *testing.T) {
	// Each change is to "old", and the function around it is on the given lines.
	files := map[string]struct {
		text string
		want [][2]int
	}{
		"a.py": {"class A:\n    def a(self):\n        pass\n\n    def b(self):\n        x = 1\n        old()\n\n    def " +
			"c(self):\n        pass\n", [][2]int{{5, 7}}},
		"A.java": {
			"class A {\n  void a() {\n  }\n\n  void b() {\n    old();\n  }\n\n  void c() {\n  }\n}\n",
			[][2]int{{5, 7}},
		},
		"a.js": {"function a() {\n}\n\nexport const b = async (x) => {\n  if (x) {\n    old();\n  " +
			"}\n};\n\nfunction c() {\n}\n", [][2]int{{4, 8}}},
		"a.ts": {
			"class A {\n  a() {\n  }\n\n  private async b(x: T): Promise<T> {\n    for (const y of x) {\n      each(function " +
				"(z) {\n        old();\n      });\n    }\n  }\n\n  get c(): T {\n  }\n}\n",
			[][2]int{{5, 11}},
		},
		"b.js": {"var x = 1;\n\napp.a = function a() {\n};\n\napp.b = function b() {\n  old();\n};\n\ngetter(app, " +
			"function c() {\n});\n", [][2]int{{6, 8}}},
		"c.js": {"use({\n  a: function () {\n  },\n\n  b: function () {\n    old();\n  },\n\n  c: function () " +
			"{\n  },\n});\n", [][2]int{{5, 7}}},
		"a.yml": {"a:\n  b: old\n", nil},
	}
	g := gitrepo.New(t)
	for _, word := range []string{"old", "new"} {
		for path, f := range files {
			g.Write(path, strings.Replace(f.text, "old", word, 1))
		}
		g.Commit(word)
	}
	d := must(open(t, g.Dir).Range(t.Context(), "HEAD"))(t)
	var src chunker.Source = d
	for _, f := range wantFiles(t, d, "modified A.java [6]", "modified a.js [6]", "modified a.py [7]", "modified a.ts [8]",
		"modified a.yml [2]",
		"modified b.js [7]", "modified c.js [6]") {
		if got := must(src.Functions(t.Context(), f))(t); !slices.Equal(got, files[f.Path].want) {
			t.Errorf("%s: got %v, want %v", f.Path, got, files[f.Path].want)
		}
	}
}
