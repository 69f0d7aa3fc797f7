package chunker

// Match reports whether patterns, written as for Options.Ignore, select a path.
func Match(patterns []string, path string) bool {
	_, ok := ignoredBy(path, patterns)
	return ok
}
