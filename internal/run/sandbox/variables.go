package sandbox

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// projectVariables activates the virtual environment that is nearest to a folder of the tree, and puts the programs
// in node_modules on PATH.
func (b *Box) projectVariables(dir string) (env []string) {
	if len(b.view.layers) == 0 && b.opts.Dependencies.Kept == "" && b.opts.Dependencies.Checkout == "" {
		return nil
	}
	tree, _, _ := b.inside()
	path := []string{lookup(b.env, "PATH")}
	var venv mount
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		path = append(path, filepath.Join(tree, dir, "node_modules", ".bin"))
		if venv.host == "" {
			venv = b.virtualEnvironment(dir)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	prefixes := []string{venv.host}
	if venv.host != "" {
		path = slices.Insert(path, 0, filepath.Join(tree, venv.inside, "bin"))
		env = append(env, "VIRTUAL_ENV="+filepath.Join(tree, venv.inside))
	} else if python, err := exec.LookPath("python3"); err == nil {
		prefixes = []string{filepath.Dir(filepath.Dir(python)), b.kept("home/.local"), b.view.expand("~/.local")}
	}
	if sources := b.installedSources(prefixes); len(sources) > 0 {
		sources = append(filepath.SplitList(lookup(b.env, "PYTHONPATH")), sources...)
		env = append(env, "PYTHONPATH="+strings.Join(sources, ":"))
	}
	return append(env, "PATH="+strings.Join(path, ":"))
}

// virtualEnvironment returns the one directly in a folder of the tree, or the zero value. Of several, it takes the
// active one, or else the first by name.
func (b *Box) virtualEnvironment(dir string) mount {
	found := slices.DeleteFunc(slices.Clone(b.view.layers), func(m mount) bool {
		return filepath.Dir(m.inside) != dir || !exists(filepath.Join(m.host, "pyvenv.cfg"))
	})
	for _, file := range glob(b.kept("tree/"+dir), "*/pyvenv.cfg") {
		found = append(found, mount{filepath.Dir(file), filepath.Join(dir, filepath.Base(filepath.Dir(file)))})
	}
	if len(found) == 0 {
		return mount{}
	}
	active := resolve(os.Getenv("VIRTUAL_ENV"))
	return found[max(0, slices.IndexFunc(found, func(m mount) bool { return m.host == active }))]
}

// installedSources returns the tree's source folders for those of its own packages that are installed under some
// prefixes in a way that does not lead to the tree. The tests would otherwise import an old copy of the code.
// An installer records where a package came from as PEP 610 says.
func (b *Box) installedSources(prefixes []string) (sources []string) {
	tree, _, _ := b.inside()
	for _, prefix := range prefixes {
		for _, file := range glob(prefix, "lib/python3*/site-packages/*.dist-info/direct_url.json") {
			origin, editable := installedFrom(file)
			for _, root := range []string{tree, b.kept("tree"), b.opts.Dependencies.Checkout} {
				if within(origin, root) && (!editable || root != tree) {
					sources = append(sources, b.sourceFolder(strings.TrimPrefix(origin, root)))
					break
				}
			}
		}
	}
	return sources
}

// sourceFolder returns where a Python project in a folder of the tree has its packages.
func (b *Box) sourceFolder(project string) string {
	tree, _, _ := b.inside()
	if isFolder(filepath.Join(b.opts.Tree, project, "src")) {
		return filepath.Join(tree, project, "src")
	}
	return filepath.Join(tree, project)
}

// installedFrom reads a direct_url.json. The folder is "" for a package that did not come from one.
func installedFrom(file string) (folder string, editable bool) {
	var record struct {
		URL    string                   `json:"url"`
		Folder *struct{ Editable bool } `json:"dir_info"`
	}
	text, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(text, &record) != nil || record.Folder == nil {
		return "", false
	}
	address, err := url.Parse(record.URL)
	if err != nil {
		return "", false
	}
	return filepath.Clean(address.Path), record.Folder.Editable
}
