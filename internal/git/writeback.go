package git

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"sotto/models"
)

// ErrWorkTreeChanged means that a file of the user's work tree is not what a diff started from.
var ErrWorkTreeChanged = errors.New("has changed since it was read")

// WriteToWorkTree makes a diff's changes in the user's work tree: all of them or, with an error, none. The diff may
// only add and edit files. Each file keeps its mode and its line endings, no symbolic link is followed, and the index
// is left alone. The error wraps ErrWorkTreeChanged if a file is not as the diff's old side has it.
func (d *Diff) WriteToWorkTree(ctx context.Context) error {
	files, err := d.compare(ctx)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(d.repo.root)
	if err != nil {
		return err
	}
	defer root.Close()
	var writes []fileWrite
	for _, f := range files {
		w, err := d.planWrite(ctx, root, f)
		if err != nil {
			return err
		}
		writes = append(writes, w)
	}
	for i, w := range writes {
		if err := w.do(root); err != nil {
			for _, done := range slices.Backward(writes[:i+1]) {
				err = errors.Join(err, done.undo(root))
			}
			return err
		}
	}
	return nil
}

// A fileWrite is the change to one file of the work tree.
type fileWrite struct {
	path          string
	before, after diskFile
	// newFolders are the folders above path that do not exist yet, the deepest first.
	newFolders []string
}

// A diskFile is what stands at a path of the work tree.
type diskFile struct {
	exists  bool
	mode    fs.FileMode
	content string
}

func (d *Diff) planWrite(ctx context.Context, root *os.Root, f models.File) (w fileWrite, err error) {
	w.path = f.Path
	if w.before, w.newFolders, err = readDiskFile(root, f.Path); err != nil {
		return w, err
	}
	after, err := d.repo.readUnmasked(ctx, d.tree, f.Path)
	if err != nil {
		return w, err
	}
	w.after = diskFile{exists: true, mode: w.before.mode, content: string(after)}
	if isNew := f.Status == models.StatusAdded; isNew == w.before.exists {
		return w, fmt.Errorf("%s %w", f.Path, ErrWorkTreeChanged)
	} else if isNew {
		return w, nil
	}
	before, err := d.repo.readUnmasked(ctx, d.oldTree(), f.Path)
	switch {
	case err != nil, w.before.content == string(before):
	case strings.ReplaceAll(w.before.content, "\r\n", "\n") == string(before): // Git converts its line endings.
		w.after.content = withLineEndingsOf(w.before.content, w.after.content, f)
	default:
		err = fmt.Errorf("%s %w, or git stores it through a filter", f.Path, ErrWorkTreeChanged)
	}
	return w, err
}

// withLineEndingsOf returns the new side of a change with the line endings that the old side has on disk.
// A line that was kept has its own, and a new one has the commoner.
func withLineEndingsOf(disk, after string, change models.File) string {
	lines := slices.Collect(strings.Lines(after))
	if 2*strings.Count(disk, "\r\n") > strings.Count(disk, "\n") {
		lines = slices.Collect(strings.Lines(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(after)))
	}
	for i, line := range slices.Collect(strings.Lines(disk)) {
		if number, kept := Renumber(i+1, change); kept && number <= len(lines) {
			lines[number-1] = line
		}
	}
	return strings.Join(lines, "")
}

// readDiskFile reads an ordinary file, or finds that there is none. It refuses a path at or below a symbolic link.
func readDiskFile(root *os.Root, name string) (f diskFile, missingFolders []string, err error) {
	for at := name; at != "."; at = path.Dir(at) {
		info, err := root.Lstat(at)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			if at != name {
				missingFolders = append(missingFolders, at)
			}
		case errors.Is(err, fs.ErrPermission):
			return f, nil, err
		case err == nil && at == name && info.Mode().IsRegular():
			f = diskFile{exists: true, mode: info.Mode().Perm()}
		case err != nil, at == name, !info.IsDir():
			return f, nil, fmt.Errorf("%s %w: a symbolic link, or another kind of file, is in the way", name,
				ErrWorkTreeChanged)
		}
	}
	if !f.exists {
		return f, missingFolders, nil
	}
	content, err := root.ReadFile(name)
	f.content = string(content)
	return f, nil, err
}

// do writes the file, unless it has changed in the moment since it was read.
func (w fileWrite) do(root *os.Root) error {
	if now, _, err := readDiskFile(root, w.path); err != nil {
		return err
	} else if now != w.before {
		return fmt.Errorf("%s %w", w.path, ErrWorkTreeChanged)
	}
	if err := root.MkdirAll(path.Dir(w.path), 0o777); err != nil {
		return err
	}
	return replaceFile(root, w.path, w.after)
}

// undo takes back what do wrote, if anything.
func (w fileWrite) undo(root *os.Root) (err error) {
	now, _, _ := readDiskFile(root, w.path) // What cannot be read was not written.
	switch written := now.exists && now.content == w.after.content; {
	case written && w.before.exists:
		err = replaceFile(root, w.path, w.before)
	case written:
		err = root.Remove(w.path)
	}
	for _, folder := range w.newFolders {
		if info, err := root.Lstat(folder); err == nil && info.IsDir() {
			_ = root.Remove(folder) // It stays if another file is in it.
		}
	}
	return err
}

// replaceFile writes a file beside its place and then renames it, so that it is never seen half written.
// A file with no mode gets the user's usual one.
func replaceFile(root *os.Root, name string, f diskFile) error {
	temporary, mode := path.Join(path.Dir(name), ".sotto-"+rand.Text()), f.mode
	if mode == 0 {
		mode = 0o666
	}
	err := root.WriteFile(temporary, []byte(f.content), mode)
	if err == nil && f.mode != 0 { // The umask has narrowed it.
		err = root.Chmod(temporary, f.mode)
	}
	if err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary) // It may never have been made.
		return fmt.Errorf("write %s: %w", name, err)
	}
	return nil
}
