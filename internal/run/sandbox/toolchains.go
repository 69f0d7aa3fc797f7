package sandbox

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// programs are those that are looked for on PATH. Any other that is outside the system's folders needs a mount.
const programs = `go gofmt gofumpt goimports golangci-lint staticcheck gotestsum
	python python3 pytest ruff flake8 pylint mypy uv tox pip pip3 poetry
	cargo rustc rustdoc rustup rustfmt cargo-clippy cargo-fmt clippy-driver cargo-nextest gradle corepack
	node npm npx yarn pnpm eslint tsc java javac mvn make just bash sh git gcc cc shellcheck`

// A layout is a kind of installation: a path beside its bin folder that identifies it, and the parts that it needs
// to run. The folder itself is not mounted, since it may be a project or hold credentials too.
type layout struct{ marker, parts string }

func layouts() []layout {
	return []layout{
		{"pkg/tool/*/compile", "bin pkg src lib api misc go.env VERSION"},
		{"pyvenv.cfg", "pyvenv.cfg bin lib/python* lib64 include"},
		{"conda-meta", "bin lib libexec include share ssl go *-conda-*"},
		{"lib/python3*/os.py", "bin lib include"},
		{"lib/python3*/site-packages", "lib/python3*"},
		{"include/node", "bin include"},
		{"lib/node_modules", "lib/node_modules"},
		{"lib/jvm.cfg", "bin lib conf release"},
		{"boot/plexus-classworlds*", "bin boot lib conf/logging"},
		{"lib/gradle-launcher-*.jar", "bin lib"},
		{"lib/rustlib", "bin lib libexec"},
		{"lib/pmd-core-*.jar", "bin lib conf"},
		{"shims", "bin libexec shims versions installs plugins pyenv.d version"},
		{"Cellar", "bin lib opt Cellar"},
	}
}

func (v *view) addToolchains(more []string) {
	seen := map[string]bool{}
	for _, name := range append(strings.Fields(programs), more...) {
		if path, err := exec.LookPath(name); err == nil {
			v.addProgram(path, seen)
		}
	}
	if home := os.Getenv("JAVA_HOME"); home != "" {
		v.addProgram(filepath.Join(home, "bin", "java"), seen)
	}
}

// addProgram shows a program, its installation, and whatever it links to or is interpreted by.
func (v *view) addProgram(path string, seen map[string]bool) {
	if seen[path] || v.check(path) != nil {
		return
	}
	seen[path] = true
	dir := filepath.Dir(path)
	for _, root := range []string{filepath.Dir(dir), filepath.Dir(resolve(dir))} {
		if !seen[root] {
			seen[root] = true
			v.addInstallation(root, seen)
		}
	}
	if target, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(resolve(dir), target)
		}
		v.links[path] = target
		v.addProgram(target, seen)
		return
	}
	v.show(path)
	v.addProgram(interpreter(path), seen)
}

func (v *view) addInstallation(root string, seen map[string]bool) {
	if v.check(root) != nil || root == "/usr" || root == "/usr/local" {
		return
	}
	for _, kind := range layouts() {
		if len(glob(root, kind.marker)) > 0 {
			for _, part := range glob(root, strings.Fields(kind.parts)...) {
				v.show(part)
			}
		}
	}
	// A virtual environment may hold a copy of Python, which still needs the original's library.
	if config, err := os.ReadFile(filepath.Join(root, "pyvenv.cfg")); err == nil {
		base := lookup(strings.Split(strings.ReplaceAll(string(config), " = ", "="), "\n"), "home")
		v.addProgram(filepath.Join(base, "python3"), seen)
	}
}

// interpreter returns the program that a script's first line names, or "".
func interpreter(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := bufio.NewReader(file).Peek(256) // a short file gives what it has
	if rest, ok := strings.CutPrefix(string(start), "#!"); ok {
		if words := strings.Fields(rest); len(words) > 0 {
			return words[0]
		}
	}
	return ""
}
