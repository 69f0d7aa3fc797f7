package chunker

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Match reports whether patterns, written as for Options.Ignore, select a path.
func Match(patterns []string, path string) bool {
	_, ok := ignoredBy(path, patterns)
	return ok
}

// Names reports whether a pattern selects a path by the file's own name, and not by a wildcard or a folder.
func Names(pattern, name string) bool {
	return strings.ReplaceAll(path.Base(pattern), `\`, "") == path.Base(name) && Match([]string{pattern}, name)
}

// ignoredBy returns the last pattern that matches a path, and whether that
// ignores it: one that starts with "!" brings the path back.
func ignoredBy(name string, patterns []string) (pattern string, ignored bool) {
	for _, p := range patterns {
		glob, negated := strings.CutPrefix(strings.TrimSpace(p), "!")
		if matchesGlob(glob, name) {
			pattern, ignored = p, !negated
		}
	}
	return pattern, ignored
}

// matchesGlob reports whether a glob names the file or a folder above it.
func matchesGlob(glob, name string) bool {
	glob, foldersOnly := strings.CutSuffix(glob, "/")
	if glob == "" {
		return false
	}
	if strings.Contains(glob, "/") {
		glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	} else {
		glob = "**/" + glob
	}
	if foldersOnly {
		name = path.Dir(name)
	}
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if ok, err := doublestar.Match(glob, name); ok && err == nil {
			return true
		}
	}
	return false
}
