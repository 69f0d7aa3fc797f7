// Package versions finds the versions of the language and the main frameworks that hold for a file, in the manifests
// nearest to it. The change's author may have written those, so nothing is taken from them but numbers and operators.
package versions

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxVersions      = 5
	maxManifestBytes = 512 << 10
)

// A Tree is the files of a repository after the change.
type Tree interface {
	// ReadFile returns a file by its slash-separated path. Its error may wrap fs.ErrNotExist.
	ReadFile(ctx context.Context, path string) ([]byte, error)
	// Paths returns the path of every file.
	Paths(ctx context.Context) ([]string, error)
}

// A Finder reads the manifests of a tree, each once. It is safe for concurrent use.
type Finder struct {
	tree Tree

	mu        sync.Mutex
	manifests map[string]manifest
	// projects holds the path of a C# project by its folder. It is nil until one is needed.
	projects map[string]string
}

// A manifest holds versions as they are written, by the name of a language or a package. A name or a version that
// starts with $ is a variable. It is nil for a file that does not exist.
type manifest map[string]string

// broken is the one name in a manifest that could not be read.
const broken = "\x00"

// New returns a finder of the versions in a tree.
func New(tree Tree) *Finder { return &Finder{tree: tree, manifests: map[string]manifest{}} }

// For returns a few texts such as "Go 1.26" or "Python >=3.9" for a file, the language first.
// A manifest that cannot be read gives none.
func (f *Finder) For(ctx context.Context, file string) (found []string) {
	e := ecosystemOf(file)
	if e.manifests == nil || !fs.ValidPath(file) {
		return nil
	}
	own, all := f.above(ctx, file, e)
	for i, l := range slices.Concat(e.languages, e.frameworks) {
		in := all
		if i >= len(e.languages) { // A repository's root often sets the language, but each project has its frameworks.
			in = own
		}
		written := lookUp(in, l.key)
		for range 3 {
			if strings.HasPrefix(written, "$") {
				written = lookUp(all, written)
			}
		}
		if version := clean(written); version != "" && len(found) < maxVersions {
			found = append(found, l.name+" "+version)
		}
	}
	return found
}

// above returns the manifests of the project that a file is in, and all of those above it, the nearest first.
func (f *Finder) above(ctx context.Context, file string, e ecosystem) (own, all []manifest) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		isProject, isBroken := false, false
		for i, name := range slices.Concat(e.manifests, e.pins, []string{".tool-versions"}) {
			if m := f.read(ctx, dir, name); m != nil {
				all, isProject, isBroken = append(all, m), isProject || i < len(e.manifests), isBroken || m[broken] != ""
			}
		}
		if own == nil && isProject {
			own = all
		}
		if isBroken { // What is further up may be of another project.
			break
		}
	}
	return own, all
}

func lookUp(manifests []manifest, key string) string {
	for _, m := range manifests {
		if version, ok := m[key]; ok {
			return version
		}
	}
	return ""
}

func (f *Finder) read(ctx context.Context, dir, name string) manifest {
	full := path.Join(dir, name)
	if name == anyProject {
		if full = f.project(ctx, dir); full == "" {
			return nil
		}
	}
	if m, ok := f.manifests[full]; ok {
		return m
	}
	data, err := f.tree.ReadFile(ctx, full)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	m := manifest{}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		m = nil
	case err != nil, len(data) > maxManifestBytes, m.parse(name, strings.ReplaceAll(string(data), "\r\n", "\n")) != nil:
		m = manifest{broken: broken}
	}
	if ctx.Err() == nil {
		f.manifests[full] = m
	}
	return m
}

func (f *Finder) project(ctx context.Context, dir string) string {
	if f.projects == nil {
		f.projects = map[string]string{}
		paths, _ := f.tree.Paths(ctx) // The review goes on without these versions.
		for _, name := range paths {
			if path.Ext(name) == path.Ext(anyProject) && f.projects[path.Dir(name)] == "" {
				f.projects[path.Dir(name)] = name
			}
		}
	}
	return f.projects[dir]
}

const (
	maxVersionBytes = 48
	bound           = `(?:[<>]=?|\^|~[>=]?|!=)?\d{1,4}(?:\.(?:\d{1,4}|[x*])){0,3}`
)

var (
	validVersion = regexp.MustCompile(`^` + bound + `(?:(?:, | | or | - )` + bound + `){0,4}$`)
	// noise matches what says nothing of the version, or only of its build, as in "== v1.2.0-rc.1".
	noise    = regexp.MustCompile(`^=+ *|\bv|(\d)(?:[-+][A-Za-z]|\+\d|-\d+$|[a-wyz]|\.[A-WYZa-wyz])[\w.+-]*`)
	operator = regexp.MustCompile(`([<>=~^]) +`)
	or       = regexp.MustCompile(` *\|\|? *`)
	and      = regexp.MustCompile(` *, *`)
)

// clean returns a version or a range of them in a short form, or "" if the text is not one.
func clean(text string) string {
	if len(text) > 2*maxVersionBytes {
		return ""
	}
	text = operator.ReplaceAllString(noise.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1"), "$1")
	text = and.ReplaceAllString(or.ReplaceAllString(text, " or "), ", ")
	if len(text) > maxVersionBytes || !validVersion.MatchString(text) {
		return ""
	}
	return text
}
