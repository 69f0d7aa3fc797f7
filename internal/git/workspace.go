package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"sotto/models"
)

// ErrBadPath is for a path that may not be written.
var ErrBadPath = errors.New("not a path to an ordinary file of the repository")

// gitFolder matches a path that some file system would take for git's own folder.
var gitFolder = regexp.MustCompile(`(?i)(^|/)(\.git|git~1)[. ]*(/|$)`)

// A Workspace is a place to edit a commit's files and run its code. Edits are git
// objects in the Repo's temporary repository, and the folder is only a copy of
// them. So nothing that a command writes can reach a commit or a tool's answer,
// and no path can lead out of the tree. It is for one goroutine,
// and cannot be used once its Repo is closed.
type Workspace struct {
	repo *Repo
	git  runner
	// Head is the last commit.
	Head string
	// tree is Head's tree with the edits that have not been committed.
	tree string
}

// Workspace returns a new workspace at a commit.
func (r *Repo) Workspace(ctx context.Context, commit string) (*Workspace, error) {
	home, err := os.MkdirTemp(r.scratch.dir, "workspace-")
	dir := filepath.Join(home, "tree")
	if err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("make a work tree: %w", err)
	}
	w := &Workspace{repo: r, git: r.scratch.with("GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+filepath.Join(home, "index"))}
	w.git.dir = dir
	return w, w.Reset(ctx, commit)
}

// Copy returns a workspace with the same edits and the same folder. Later edits to one do not show in the other.
func (w *Workspace) Copy() *Workspace { return new(*w) }

// Dir returns the folder that Checkout fills.
func (w *Workspace) Dir() string { return w.git.dir }

// Reset moves to a commit, and drops the edits.
func (w *Workspace) Reset(ctx context.Context, commit string) error {
	tree, err := w.git.run(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
	if err == nil {
		w.Head, w.tree = commit, tree
	}
	return err
}

// ReadFile returns a file with the edits, as Tree.ReadFile does.
func (w *Workspace) ReadFile(ctx context.Context, name string) ([]byte, error) {
	return w.repo.readFile(ctx, w.tree, name)
}

// WriteFile gives a file new content. It refuses a path at or below a symbolic
// link or a submodule, with ErrBadPath. Each mask that ReadFile put in the file becomes
// its secret again, and any other mask is refused with secret.ErrMask.
func (w *Workspace) WriteFile(ctx context.Context, name string, content []byte) error {
	if !fs.ValidPath(name) || name == "." || gitFolder.MatchString(name) || strings.ContainsAny(name, "\x00\r\n\\") {
		return ErrBadPath
	}
	mode := "100644"
	for at := name; at != "."; at = path.Dir(at) {
		found, err := w.modeOf(ctx, w.tree, at)
		switch {
		case err != nil:
			return err
		case at == name && strings.HasPrefix(found, "100"):
			mode = found
		case found != "" && (at == name || found != "040000"):
			return ErrBadPath
		}
	}
	text, err := w.unmask(ctx, name, content)
	if err != nil {
		return err
	}
	blob, err := w.git.withInput(text).run(ctx, "hash-object", "-w", "--no-filters", "--stdin")
	if err == nil {
		w.tree, err = w.edit(ctx, w.tree, "update-index", "--add", "--cacheinfo", mode, blob, name)
	}
	return err
}

func (w *Workspace) modeOf(ctx context.Context, tree, name string) (string, error) {
	entry, err := w.git.run(ctx, "ls-tree", tree, "--", name)
	mode, _, _ := strings.Cut(entry, " ")
	return mode, err
}

// edit runs a command on an index of a tree, and returns the tree that it makes.
// The work tree's own index is not used, because it remembers which files are up to date.
func (w *Workspace) edit(ctx context.Context, tree string, args ...string) (string, error) {
	git := w.git.with("GIT_INDEX_FILE=" + filepath.Join(filepath.Dir(w.Dir()), "edits"))
	for _, args := range [][]string{{"read-tree", tree}, args} {
		if _, err := git.run(ctx, args...); err != nil {
			return tree, err
		}
	}
	return git.run(ctx, "write-tree")
}

// Undo drops the edits to a file.
func (w *Workspace) Undo(ctx context.Context, name string) (err error) {
	if !fs.ValidPath(name) {
		return ErrBadPath
	}
	w.tree, err = w.edit(ctx, w.tree, "reset", "--quiet", "--no-refresh", w.Head, "--", name)
	return err
}

// Checkout makes the folder hold the files and nothing else.
func (w *Workspace) Checkout(ctx context.Context) (err error) {
	if _, err := w.git.run(ctx, "read-tree", "--reset", "-u", w.tree); err != nil {
		return err
	}
	_, err = w.git.run(ctx, "clean", "-ffdxq")
	return err
}

// Since returns all that has changed since a commit, edits included.
func (w *Workspace) Since(commit string) *Diff {
	return &Diff{repo: w.repo, base: commit, tree: w.tree}
}

// Edited returns the files that differ from Head.
func (w *Workspace) Edited(ctx context.Context) ([]models.File, error) {
	change, err := w.Since(w.Head).Change(ctx)
	return change.Files, err
}

// List returns the paths of the files in or below a folder.
func (w *Workspace) List(ctx context.Context, folder string) ([]string, error) {
	if !fs.ValidPath(folder) || strings.Contains(folder, "\x00") {
		return nil, nil
	}
	return w.git.list(ctx, 0, "ls-tree", "-r", "-z", "--name-only", w.tree, "--", folder)
}

// Log returns the last commits that touched a file, each as its short name and subject.
func (w *Workspace) Log(ctx context.Context, name string, limit int) ([]string, error) {
	if !fs.ValidPath(name) || strings.Contains(name, "\x00") {
		return nil, nil
	}
	out, err := w.repo.revList(ctx, "--format=%h %s", fmt.Sprint("--max-count=", limit), w.Head, "--", name)
	return w.repo.maskEach(strings.FieldsFunc(out, func(r rune) bool { return r == '\n' }), err)
}

// Submodules returns the paths of the submodules, whose files the repository does not hold.
func (w *Workspace) Submodules(ctx context.Context) ([]string, error) {
	entries, err := w.git.list(ctx, 0, "ls-tree", "-r", "-d", "-z", w.tree)
	var paths []string
	for _, entry := range entries {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			paths = append(paths, name)
		}
	}
	return paths, err
}

// Workspace returns a new workspace with the diff's new side: its last commit, and any uncommitted work as edits.
func (d *Diff) Workspace(ctx context.Context) (*Workspace, error) {
	w, err := d.repo.Workspace(ctx, cmp.Or(d.tip, d.tree))
	if err == nil {
		w.tree = d.tree
	}
	return w, err
}
