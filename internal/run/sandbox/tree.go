package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func isGit(name string) bool { return strings.EqualFold(name, ".git") }

// prepareTree makes the tree's mount points, and returns what removes them and any .git that a command makes further
// down.
func (b *Box) prepareTree() (restore func() error, err error) {
	before, err := gitEntries(b.opts.Tree)
	if err != nil {
		return nil, err
	}
	var made []string
	restore = func() error {
		after, err := gitEntries(b.opts.Tree)
		for _, path := range after {
			if !slices.Contains(before, path) {
				err = errors.Join(err, removeAll(path))
			}
		}
		for _, path := range slices.Backward(made) {
			if dir := filepath.Dir(path); resolve(dir) == dir { // or else the command has put a link there
				_ = os.Remove(path) // a folder stays if the command wrote in it
			}
		}
		if err != nil {
			return fmt.Errorf("clear up the work tree: %w", err)
		}
		return nil
	}
	points := b.view.treeMounts
	if !b.opts.Unconfined {
		points = append([]mount{{b.scratch, ".git"}}, points...)
	}
	for _, point := range points {
		paths, err := b.mountPoint(point)
		made = append(made, paths...)
		if err != nil {
			return nil, errors.Join(err, restore())
		}
	}
	return restore, nil
}

// mountPoint returns the paths that it made. It refuses links, which bubblewrap would follow while it can still see
// the host.
func (b *Box) mountPoint(m mount) (made []string, err error) {
	source, err := os.Stat(m.host)
	if err != nil {
		return nil, err
	}
	path, names := b.opts.Tree, strings.Split(m.inside, "/")
	for i, name := range names {
		path = filepath.Join(path, name)
		last := i == len(names)-1
		info, err := os.Lstat(path)
		switch {
		case err == nil && info.Mode()&fs.ModeSymlink != 0:
			return made, fmt.Errorf("cannot mount at %s: %s is a symbolic link", m.inside, name)
		case err == nil:
			continue
		case last && b.opts.Unconfined:
			err = os.Symlink(m.host, path)
		case last && !source.IsDir():
			err = os.WriteFile(path, nil, 0o600)
		default:
			err = os.Mkdir(path, 0o755)
		}
		if err != nil {
			return made, err
		}
		made = append(made, path)
	}
	return made, nil
}

func gitEntries(tree string) (paths []string, err error) {
	err = walk(tree, func(path string, entry fs.DirEntry) error {
		if isGit(entry.Name()) {
			paths = append(paths, path)
			if entry.IsDir() {
				return fs.SkipDir
			}
		}
		return nil
	})
	return paths, err
}
