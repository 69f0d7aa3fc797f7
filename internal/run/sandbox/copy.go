package sandbox

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// namesPaths matches the files in which installers write absolute paths: scripts, and Python's editable installs.
var namesPaths = regexp.MustCompile(`/\.?bin/[^/]+$|\.pth$|\.egg-link$|/__editable__[^/]*$`)

// A copier copies folders while no command is running.
type copier struct {
	skip []string
	// moved has folders that links and scripts may name, and the folder that each is to name in the copy.
	moved []mount
}

// copy adds to the folder to what it lacks of the folder from. It replaces nothing, and follows no link in either.
func (c copier) copy(ctx context.Context, from, to string) error {
	entries, err := os.ReadDir(from)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	for _, entry := range entries {
		source, path := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		present, err := os.Lstat(path)
		switch {
		case slices.Contains(c.skip, source), err == nil && (!present.IsDir() || !entry.IsDir()):
			continue
		case err == nil:
			err = c.copy(ctx, source, path)
		default:
			err = c.create(ctx, entry, source, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c copier) create(ctx context.Context, entry fs.DirEntry, source, path string) error {
	switch entry.Type() {
	case fs.ModeDir:
		if err := os.Mkdir(path, 0o755); err != nil {
			return err
		}
		return c.copy(ctx, source, path)
	case fs.ModeSymlink:
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return os.Symlink(c.relocate(target), path)
	case 0:
		return c.copyFile(source, path)
	}
	return nil // A socket or a pipe is of no use in a copy.
}

// copyFile keeps the file's time, by which build tools tell what is out of date.
func (c copier) copyFile(source, path string) error {
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var content io.Reader = file
	if len(c.moved) > 0 && info.Size() < 1<<20 && namesPaths.MatchString(source) {
		text, err := io.ReadAll(file)
		if err != nil {
			return err
		}
		if !bytes.Contains(text, []byte{0}) {
			text = []byte(c.relocate(string(text)))
		}
		content = bytes.NewReader(text)
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close(), os.Chtimes(path, time.Time{}, info.ModTime()))
}

// relocate applies the first move that changes the text.
func (c copier) relocate(text string) string {
	for _, m := range c.moved {
		if m.host == "" {
			continue
		}
		if changed := replaceFolder(text, m.host, m.inside); changed != text {
			return changed
		}
	}
	return text
}
