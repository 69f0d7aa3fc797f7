package javascript

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"sotto/internal/check/references/snapshot"
)

// A config is what a tsconfig.json or a jsconfig.json says of where modules are.
type config struct {
	// base is the folder of baseUrl, or "".
	base string
	// paths maps patterns of specifiers to patterns of paths, which start at base or else at pathsFolder.
	paths       map[string][]string
	pathsFolder string
	// merged is true if rootDirs makes several folders into one.
	merged bool
}

func (r *rules) configFor(from string) *config {
	return r.config(cmp.Or(r.side.Nearest(from, "tsconfig.json"), r.side.Nearest(from, "jsconfig.json")))
}

func (r *rules) config(name string) *config {
	if c, ok := r.configs[name]; ok {
		return c
	}
	c := &config{}
	r.configs[name] = c
	var file struct {
		Extends         any
		References      []struct{ Path string }
		CompilerOptions struct {
			BaseURL  string
			Paths    map[string][]string
			RootDirs []string
		}
	}
	if !r.decode(name, &file) {
		return c
	}
	folder, options := path.Dir(name), file.CompilerOptions
	parent, _ := file.Extends.(string)
	if parent == "" && len(file.References) > 0 && path.Ext(file.References[0].Path) == ".json" {
		parent = "./" + file.References[0].Path // Vite's templates keep the options in a second file.
	}
	if strings.HasPrefix(parent, ".") {
		*c = *r.config(strings.TrimSuffix(path.Join(folder, parent), ".json") + ".json")
	}
	if options.BaseURL != "" {
		c.base = path.Join(folder, options.BaseURL)
	}
	if options.Paths != nil {
		c.paths, c.pathsFolder = options.Paths, folder
	}
	c.merged = c.merged || len(options.RootDirs) > 1
	return c
}

// decode reads a JSON file that may have comments.
func (r *rules) decode(name string, into any) bool {
	text := r.side.Read(name)
	if snapshot.NestsTooDeeply(text) {
		return false
	}
	text, err := hujson.Standardize(append(slices.Clone(text), '\n'))
	return err == nil && json.Unmarshal(text, into) == nil
}

// expand returns the paths that a specifier may stand for. The pattern with the longest prefix decides.
func (c *config) expand(specifier string) (paths []string) {
	longest := -1
	for pattern, targets := range c.paths {
		prefix, suffix, hasStar := strings.Cut(pattern, "*")
		middle, starts := strings.CutPrefix(specifier, prefix)
		middle, ends := strings.CutSuffix(middle, suffix)
		if !starts || !ends || !hasStar && middle != "" || hasStar && len(prefix) <= longest {
			continue
		}
		longest, paths = len(prefix), nil
		for _, target := range targets {
			paths = append(paths, path.Join(cmp.Or(c.base, c.pathsFolder), strings.Replace(target, "*", middle, 1)))
		}
	}
	if c.base != "" {
		paths = append(paths, path.Join(c.base, specifier))
	}
	return paths
}

// A manifest is a package.json file.
type manifest struct{ folder, Name, Source, Types, Main string }

// entryOf returns the source file that a package of this repository most likely starts at, or "".
func (r *rules) entryOf(name string) string {
	if r.packages == nil {
		r.packages = map[string]manifest{}
		for _, file := range r.side.Ending("package.json") {
			if m := (manifest{folder: path.Dir(file)}); !snapshot.IsSample(file) && r.decode(file, &m) {
				r.packages[m.Name] = m
			}
		}
	}
	m, ok := r.packages[name]
	for _, entry := range []string{m.Source, m.Types, m.Main, "src/index", "index"} {
		if !ok || entry == "" {
			continue
		}
		if found := r.file(path.Join(m.folder, entry)).Symbol; found != nil {
			return found.Path
		}
	}
	return ""
}
