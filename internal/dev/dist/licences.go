package dist

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The Mozilla Public License asks that a binary say where its source is.
const preface = `sotto is built with Go and the modules below, each unmodified. ` +
	`Their licences and notices are in this folder.
Some, River among them, are under the Mozilla Public License 2.0.
"go mod download -json MODULE@VERSION" fetches the source of each, and prints where it put it.
The folder "grammars" has the licences of the parsers that are built in, which are not Go modules.

`

// listFormat prints a line for each package of another module.
const listFormat = `{{if and .Module (not .Module.Main)}}` +
	`{{.Module.Path}}|{{.Module.Version}}|{{.Module.Dir}}|{{.Dir}}{{end}}`

var licenceName = regexp.MustCompile(
	`(?i)^(\w+-)?((un)?licen[cs]e|copying|copyright|notice|patents)([-_][\w.-]+|\.(txt|md|rst))?$`,
)

// licences returns the licences and notices of all that is linked for a platform, and a list of it.
func (r Release) licences(ctx context.Context, p platform) (contents, error) {
	goRoot, err := r.goCommand(ctx, p, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	packages, err := r.goCommand(ctx, p, "list", "-deps", "-buildvcs=false", "-f", listFormat, "./cmd/sotto")
	if err != nil {
		return nil, err
	}
	files, modules := contents{}, map[string]bool{}
	if err := files.addLicences("go", goRoot, goRoot); err != nil {
		return nil, err
	}
	for line := range strings.Lines(packages) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		if len(fields) != 4 {
			return nil, fmt.Errorf("go list printed %q", line)
		}
		modules[fields[0]+"@"+fields[1]+"\n"] = true
		if err := files.addLicences(fields[0], fields[2], fields[3]); err != nil {
			return nil, err
		}
	}
	if err := files.addGrammarLicences(r.Root); err != nil {
		return nil, err
	}
	files["licences/README.txt"] = []byte(preface + strings.Join(slices.Sorted(maps.Keys(modules)), ""))
	return files, nil
}

// addGrammarLicences adds those of the C code that package syntax embeds as WebAssembly.
func (c contents) addGrammarLicences(root string) error {
	tree := os.DirFS(filepath.Join(root, "internal", "source", "syntax", "grammars", "licences"))
	return fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			c[path.Join("licences", "grammars", name)], err = fs.ReadFile(tree, name)
		}
		return err
	})
}

// addLicences adds those in a package's folder and in each above it, up to its module's. There must be one.
func (c contents) addLicences(module, moduleDir, packageDir string) error {
	below, err := filepath.Rel(moduleDir, packageDir)
	if err != nil {
		return err
	}
	tree := os.DirFS(moduleDir)
	found := false
	for dir := filepath.ToSlash(below); ; dir = path.Dir(dir) {
		list, err := fs.ReadDir(tree, dir)
		if err != nil {
			return err
		}
		for _, file := range list {
			name := path.Join(dir, file.Name())
			if file.IsDir() || path.Ext(name) == ".go" || !licenceName.MatchString(file.Name()) {
				continue
			}
			if c[path.Join("licences", module, name)], err = fs.ReadFile(tree, name); err != nil {
				return err
			}
			found = true
		}
		if dir == "." {
			break
		}
	}
	if !found {
		return fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", module, moduleDir)
	}
	return nil
}
