package lint

import (
	"path"
	"slices"
	"strings"

	"sotto/models"
)

// A match is the changed file that a tool's path names.
type match struct {
	path string
	// root is what the tool's path has in front of it.
	root string
}

// locate gives each result its path in the change, and leaves out repeats and
// the results on other files.
func locate(found []models.Diagnostic, paths []string) []models.Diagnostic {
	matches, roots := map[string]match{}, map[string]bool{}
	for _, d := range found {
		if _, ok := matches[d.Path]; !ok {
			m := matchPath(clean(d.Path), paths)
			matches[d.Path] = m
			roots[m.root] = true
		}
	}
	var kept []models.Diagnostic
	seen := map[models.Diagnostic]bool{}
	for _, d := range found {
		m := matches[d.Path]
		if m.path == "" || insideAny(m.root, roots) {
			continue
		}
		d.Path = m.path
		d.Message = oneLine(d.Message)
		if !seen[d] {
			seen[d] = true
			kept = append(kept, d)
		}
	}
	return kept
}

// matchPath finds the longest of paths that name ends with. For a tool that ran
// in a subfolder, it finds the only one that ends with name.
func matchPath(name string, paths []string) match {
	if slices.Contains(paths, name) {
		return match{path: name}
	}
	var longest string
	var longer []string
	for _, p := range paths {
		if endsWith(name, p) && len(p) > len(longest) {
			longest = p
		} else if endsWith(p, name) {
			longer = append(longer, p)
		}
	}
	switch {
	case len(longer) == 1:
		return match{path: longer[0]}
	case len(longer) > 1, longest == "":
		return match{}
	case !isAbsolute(name) && !strings.Contains(longest, "/"):
		return match{} // cmd/main.go is not main.go.
	}
	return match{path: longest, root: strings.TrimSuffix(name, longest)}
}

func endsWith(long, short string) bool {
	return len(long) > len(short) && long[len(long)-len(short)-1] == '/' && strings.HasSuffix(long, short)
}

// insideAny reports whether root is below one of roots. It is then a folder of
// the repository, which holds another file of the same name.
func insideAny(root string, roots map[string]bool) bool {
	for i := 1; i < len(root)-1; i++ {
		if root[i] == '/' && roots[root[:i+1]] {
			return true
		}
	}
	return false
}

func clean(name string) string {
	if strings.HasPrefix(name, "file:") {
		name = fromURI(name)
	}
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	return name
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1] == ':'
}
