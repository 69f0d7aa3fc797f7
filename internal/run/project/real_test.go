//go:build real && linux

package project

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sotto/internal/testbed/expect"
)

func TestRealSetup(t *testing.T)    { checkSetup(t, false) }
func TestRealCheckout(t *testing.T) { checkCheckout(t, false) }

// An old bubblewrap's help names no overlay. If mount does not work either, the dependencies are copied.
func TestRealWithAnOldBubblewrap(t *testing.T) {
	bwrap, err := exec.LookPath("bwrap")
	expect.NoError(t, err)
	dir := t.TempDir()
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	for _, step := range []struct{ program, script, mounts string }{
		{"bwrap", fmt.Sprintf(`[ "$1" = --help ] || exec %[1]q "$@"; %[1]q --help | grep -v overlay`, bwrap), "1"},
		{"mount", "exit 32", "0"},
	} {
		expect.NoError(t, os.WriteFile(filepath.Join(dir, step.program), []byte("#!/bin/sh\n"+step.script), 0o700))
		checkSetup(t, false)
		checkCheckout(t, false)
		f := newFixture(t, false, map[string]string{".gitignore": "node_modules"})
		f.Write("node_modules/a", "")
		expect.Equal(t, "overlays and user", f.open().run("grep -c 'node_modules overlay' /proc/mounts; id -u"),
			fmt.Sprint(step.mounts, "\n", os.Getuid()))
	}
}

func TestRealOnlyTheSetupHasANetwork(t *testing.T) {
	registry := httptest.NewServer(
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "package") }),
	)
	defer registry.Close()
	f := newFixture(t, false, map[string]string{
		"get.py": "import sys, urllib.request\nprint(urllib.request.urlopen(sys.argv[1]).read().decode())\n",
	})
	f.asServer()
	t.Setenv("REGISTRY", registry.URL)
	f.Commands.Setup, f.Settings.Sandbox.SetupEnv = `python3 get.py "$REGISTRY" >dep`, []string{"REGISTRY"}
	if _, err := f.tryOpen(); !errors.Is(err, ErrSetup) {
		t.Fatalf("with no network, got %v", err)
	}
	f.Settings.Sandbox.SetupNetwork = true
	got := f.open().run(`cat dep; python3 get.py ` + registry.URL + ` 2>/dev/null || echo "offline$REGISTRY"`)
	expect.Equal(t, "the tests", got, "package\noffline")
}

func TestRealPythonImportsTheCodeUnderTest(t *testing.T) {
	for _, c := range []struct{ unconfined, editable bool }{{false, true}, {false, false}, {true, true}, {true, false}} {
		f := newFixture(t, c.unconfined, map[string]string{".gitignore": ".venv\n", "src/shop.py": "print('committed')"})
		expect.NoError(t, exec.Command("python3", "-m", "venv", "--without-pip", f.Dir+"/.venv").Run())
		found, _ := filepath.Glob(f.Dir + "/.venv/lib/python*/site-packages")
		site, _ := filepath.Rel(f.Dir, found[0])
		f.write(map[string]string{
			"src/shop.py": "print('the checkout')", site + "/dep.py": "print('dep')",
			site + "/shop-1.dist-info/direct_url.json": fmt.Sprintf(`{"url": "file://%s", "dir_info": {"editable": %t}}`,
				f.Dir, c.editable),
		})
		if c.editable {
			f.Write(site+"/shop.pth", f.Dir+"/src\n")
		} else {
			f.Write(site+"/shop.py", "print('installed')")
		}
		expect.Equal(t, fmt.Sprint(c), f.open().run("python -c 'import dep, shop'"), "dep\ncommitted")
	}
}

func TestRealToolsInsideTheCheckout(t *testing.T) {
	f := newFixture(t, false, map[string]string{".gitignore": ".tools\n"})
	f.write(map[string]string{".tools/real/tsc": "#!/bin/sh\necho tool", ".tools/bin/notes": "secret"})
	expect.NoError(
		t,
		errors.Join(os.Chmod(f.Dir+"/.tools/real/tsc", 0o700), os.Symlink("../real/tsc", f.Dir+"/.tools/bin/tsc")),
	)
	t.Setenv("PATH", f.Dir+"/.tools/bin:"+os.Getenv("PATH"))
	expect.Equal(t, "output", f.open().run("tsc; ls .tools/bin"), "tool\ntsc")
}

// BenchmarkKeptSetup times opening a sandbox whose set-up is kept, checking out, running one command and closing.
// With 0 files, there is no set-up.
func BenchmarkKeptSetup(b *testing.B) {
	for _, files := range []int{0, 100, 10_000, 200_000} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			f := newFixture(b, false, map[string]string{"package.json": "{}"})
			f.asServer()
			if files > 0 {
				f.Commands.Setup = fmt.Sprintf("mkdir node_modules && cd node_modules && seq %d | xargs mkdir && "+
					`for d in *; do seq -f "$d/%%g.js" 100; done | xargs touch`, files/100)
			}
			f.open()
			o := f.options()
			for b.Loop() {
				box, err := Open(b.Context(), o)
				expect.NoError(b, err)
				found := session{b, o.Files, box}.run("test -f node_modules/1/1.js && echo found")
				expect.Equal(b, "whether the files are there", found == "found", files > 0)
				expect.NoError(b, box.Close())
			}
		})
	}
}
