package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"sotto/chunker"
	"sotto/internal/secret"
	"sotto/models"
)

const maxFileBytes = 8 << 20

// A Tree is the files of one commit.
type Tree struct {
	repo     *Repo
	unmasked bool

	mu       sync.Mutex
	rev, sha string
}

// Tree returns the files of a revision, which is resolved at the first read.
// The revision "" has no files.
func (r *Repo) Tree(rev string) *Tree { return &Tree{repo: r, rev: rev} }

// Unmasked returns the same files with their secrets. It is for settings, which must be taken as they are written.
func (t *Tree) Unmasked() *Tree { return &Tree{repo: t.repo, rev: t.rev, unmasked: true} }

// ReadFile returns the file at a slash-separated path from the top of the tree,
// following symbolic links. The error is fs.ErrNotExist for a folder and for a
// link that leaves the tree, too. It may also be models.ErrTooLarge.
func (t *Tree) ReadFile(ctx context.Context, path string) ([]byte, error) {
	content, err := t.ReadUnmasked(ctx, path)
	if t.unmasked {
		return content, err
	}
	return maskContent(&t.repo.secrets, path, content), err
}

// ReadUnmasked is ReadFile with the file's secrets left in it. What it returns must not be shown or stored.
func (t *Tree) ReadUnmasked(ctx context.Context, path string) ([]byte, error) {
	sha, err := t.resolve(ctx)
	if err != nil {
		return nil, err
	}
	return t.repo.readUnmasked(ctx, sha, path)
}

// HasFolder reports whether the tree has a folder at a path. It is false if git fails.
func (t *Tree) HasFolder(ctx context.Context, path string) bool {
	_, err := t.ReadFile(ctx, path)
	return errors.As(err, new(folderError))
}

// Files returns the paths of the files under some folders, at any depth. A folder may be a symbolic link within the
// tree. One that does not exist is skipped, without starting a process.
func (t *Tree) Files(ctx context.Context, folders ...string) (paths []string, err error) {
	for _, folder := range folders {
		_, err := t.ReadUnmasked(ctx, folder)
		found, ok := errors.AsType[folderError](err)
		if !ok {
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			continue
		}
		names, err := t.repo.scratch.withTimeout(searchTimeout).list(ctx, 0, "ls-tree", "-r", "-z", "--name-only", found.tree)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			paths = append(paths, folder+"/"+name)
		}
	}
	return paths, nil
}

func (t *Tree) resolve(ctx context.Context) (sha string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.rev == "" {
		return t.repo.emptyTree, nil
	}
	if t.sha == "" {
		t.sha, err = t.repo.Resolve(ctx, t.rev)
	}
	return t.sha, err
}

func (r *Repo) readUnmasked(ctx context.Context, tree, path string) (content []byte, err error) {
	name := tree + ":" + path
	// A path need not be UTF-8, but git's batch mode ends it at a line break.
	switch {
	case !fs.ValidPath(strings.ToValidUTF8(path, "_")), path == ".", strings.Contains(path, "\x00"):
		err = fs.ErrNotExist
	case strings.ContainsAny(path, "\r\n"):
		if name, err = r.lookUp(ctx, name); err == nil {
			content, err = r.objects.read(ctx, name)
		}
	default:
		content, err = r.objects.read(ctx, name)
	}
	if errors.Is(err, errMissing) && r.partial && r.mayHave(ctx, tree, path) {
		if entry, _ := r.scratch.run(ctx, "ls-tree", tree, "--", path); strings.Contains(entry, " blob ") {
			err = fmt.Errorf("this partial clone lacks it: fetch it with `git show %s`", name)
		}
	}
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return content, nil
}

// mayHave is false if a path is surely not in a tree. It starts no process, since most of the rule files and
// manifests that are looked for do not exist.
func (r *Repo) mayHave(ctx context.Context, tree, name string) bool {
	if name == "" || strings.ContainsAny(name, "\r\n") {
		return true
	}
	dir, base := path.Split(name)
	dir = strings.TrimSuffix(dir, "/")
	_, err := r.objects.read(ctx, tree+":"+dir)
	if folder, ok := errors.AsType[folderError](err); ok {
		return strings.Contains(folder.entries, " "+base+"\x00")
	}
	return r.mayHave(ctx, tree, dir)
}

func (r *Repo) lookUp(ctx context.Context, name string) (string, error) {
	object, err := r.scratch.run(ctx, "rev-parse", "--verify", "--quiet", name)
	if answeredNo(err) {
		return "", fs.ErrNotExist
	}
	return object, err
}

// A WorkTree is the files of the checkout, for a patch that may have
// been applied to it.
type WorkTree struct {
	dir     string
	secrets *secret.Masker
}

// WorkTree returns the checked-out files. A bare repository has none.
func (r *Repo) WorkTree() *WorkTree { return &WorkTree{dir: r.root, secrets: &r.secrets} }

// ReadFile returns a regular file of the checkout, with UTF-16 decoded. It reads
// nothing outside the checkout, nor at a path in git's own folder.
func (w *WorkTree) ReadFile(_ context.Context, path string) ([]byte, error) {
	content, err := w.readUnmasked(path)
	return maskContent(w.secrets, path, content), err
}

// Learn has the repository learn the secrets in the checked-out versions of a patch's files.
func (w *WorkTree) Learn(files []models.File) {
	for _, f := range files {
		content, _ := w.readUnmasked(f.Path) // What cannot be read is never shown.
		w.secrets.Learn(f.Path, string(content))
	}
}

func (w *WorkTree) readUnmasked(path string) ([]byte, error) {
	absent := &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	if w.dir == "" || strings.Contains("/"+strings.ToLower(strings.ReplaceAll(path, `\`, "/"))+"/", "/.git/") {
		return nil, absent
	}
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(path); errors.Is(err, fs.ErrPermission) {
		return nil, err
	} else if err != nil || !info.Mode().IsRegular() {
		return nil, absent
	}
	f, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return nil, &fs.PathError{Op: "read", Path: path, Err: models.ErrTooLarge}
	}
	return chunker.DecodeText(content), err
}

// ReadOldFile returns errors.ErrUnsupported: a patch does not say what it was
// made against.
func (*WorkTree) ReadOldFile(context.Context, string) ([]byte, error) {
	return nil, errors.ErrUnsupported
}
