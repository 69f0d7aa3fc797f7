package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// resolve makes path absolute, and follows its links if it exists.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// within reports whether path is one of dirs, or below one.
func within(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return dir != "" && (path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/"))
	})
}

// glob returns the paths that match patterns in dir, whose own name is taken literally.
func glob(dir string, patterns ...string) (paths []string) {
	if dir == "" {
		return nil
	}
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // fails only for a bad pattern
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// walk visits everything in dir, first giving back to the owner any folder that a command has locked.
func walk(dir string, visit func(path string, entry fs.DirEntry) error) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			if info, err := entry.Info(); err == nil && info.Mode()&0o700 != 0o700 {
				_ = os.Chmod(path, info.Mode()|0o700) // a failure shows when the folder is read
			}
		}
		return visit(path, entry)
	})
}

func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	if err := walk(path, func(string, fs.DirEntry) error { return nil }); err != nil {
		return err
	}
	return os.RemoveAll(path)
}
