package git

import (
	"context"
	"errors"
	"fmt"
	"io"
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
// and no path can lead out of the tree. It is for one goroutine, and ends with its Repo.
type Workspace struct {
	repo *Repo
	git  runner
	// Head is the last commit, and tree that with the edits since.
	Head string
	tree string
}

// Workspace returns one at a commit.
func (r *Repo) Workspace(ctx context.Context, commit string) (*Workspace, error) {
	home, err := os.MkdirTemp(r.scratch.dir, "bench-")
	dir := filepath.Join(home, "tree")
	if err == nil {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("make a work tree: %w", err)
	}
	b := &Workspace{repo: r, git: r.scratch.with("GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+filepath.Join(home, "index"))}
	b.git.dir = dir
	return b, b.Reset(ctx, commit)
}

// Dir returns the folder that Checkout fills.
func (b *Workspace) Dir() string { return b.git.dir }

// Reset moves to a commit, and drops the edits.
func (b *Workspace) Reset(ctx context.Context, commit string) error {
	tree, err := b.git.run(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
	if err == nil {
		b.Head, b.tree = commit, tree
	}
	return err
}

// ReadFile returns a file with the edits, as Tree.ReadFile does.
func (b *Workspace) ReadFile(ctx context.Context, name string) ([]byte, error) {
	return b.repo.readFile(ctx, b.tree, name)
}

// WriteFile gives a file new content. It refuses a path at or below a symbolic
// link or a submodule, with ErrBadPath.
func (b *Workspace) WriteFile(ctx context.Context, name string, content []byte) error {
	if !fs.ValidPath(name) || name == "." || gitFolder.MatchString(name) || strings.ContainsAny(name, "\x00\r\n\\") {
		return ErrBadPath
	}
	mode := "100644"
	for at := name; at != "."; at = path.Dir(at) {
		found, err := b.modeOf(ctx, b.tree, at)
		switch {
		case err != nil:
			return err
		case at == name && strings.HasPrefix(found, "100"):
			mode = found
		case found != "" && (at == name || found != "040000"):
			return ErrBadPath
		}
	}
	store := b.git
	store.stdin = string(content)
	blob, err := store.run(ctx, "hash-object", "-w", "--no-filters", "--stdin")
	if err == nil {
		b.tree, err = b.edit(ctx, b.tree, "update-index", "--add", "--cacheinfo", mode, blob, name)
	}
	return err
}

func (b *Workspace) modeOf(ctx context.Context, tree, name string) (string, error) {
	entry, err := b.git.run(ctx, "ls-tree", tree, "--", name)
	mode, _, _ := strings.Cut(entry, " ")
	return mode, err
}

// edit runs a command on an index of a tree, and returns the tree that it makes.
// The work tree's own index is spared, as it remembers which files are up to date.
func (b *Workspace) edit(ctx context.Context, tree string, args ...string) (string, error) {
	git := b.git.with("GIT_INDEX_FILE=" + filepath.Join(filepath.Dir(b.Dir()), "edits"))
	for _, args := range [][]string{{"read-tree", tree}, args} {
		if _, err := git.run(ctx, args...); err != nil {
			return tree, err
		}
	}
	return git.run(ctx, "write-tree")
}

// Undo drops the edits to a file.
func (b *Workspace) Undo(ctx context.Context, name string) (err error) {
	if !fs.ValidPath(name) {
		return ErrBadPath
	}
	b.tree, err = b.edit(ctx, b.tree, "reset", "--quiet", "--no-refresh", b.Head, "--", name)
	return err
}

// Checkout makes the folder hold the files and nothing else. The edits to the
// paths in without are left out.
func (b *Workspace) Checkout(ctx context.Context, without ...string) (err error) {
	tree := b.tree
	if len(without) > 0 {
		if tree, err = b.edit(ctx, tree, append([]string{"reset", "--quiet", "--no-refresh", b.Head, "--"},
			without...)...); err != nil {
			return err
		}
	}
	if _, err := b.git.run(ctx, "read-tree", "--reset", "-u", tree); err != nil {
		return err
	}
	_, err = b.git.run(ctx, "clean", "-ffdxq")
	return err
}

// Since returns all that has changed since a commit, edits included.
func (b *Workspace) Since(commit string) *Diff {
	return &Diff{repo: b.repo, base: commit, tree: b.tree}
}

// Edited returns the files that differ from Head.
func (b *Workspace) Edited(ctx context.Context) ([]models.File, error) {
	change, err := b.Since(b.Head).Change(ctx)
	return change.Files, err
}

// Patch returns a diff as git apply takes it.
func (d *Diff) Patch(ctx context.Context) (string, error) {
	patch, err := d.repo.scratch.run(ctx, append(append([]string{"diff-tree", "-r"}, patchFlags()...), d.oldTree(),
		d.tree)...)
	if patch != "" {
		patch += "\n"
	}
	return patch, err
}

// Find returns up to limit lines that hold a text, with the edits.
func (b *Workspace) Find(ctx context.Context, text string, limit int) (found []Match, err error) {
	if text = strings.TrimSpace(text); text == "" || strings.ContainsAny(text, "\r\n\x00") {
		return nil, nil
	}
	git := b.repo.scratch
	git.timeout = searchTimeout
	err = git.stream(ctx, func(out io.Reader) error {
		return readMatches(out, b.tree+":", func(m Match) {
			if len(found) < limit {
				found = append(found, m)
			}
		})
	}, "grep", "--fixed-strings", "--line-number", "--null", "-I", "--no-color", "-e", text, b.tree)
	if isNo(err) || len(found) == limit {
		return found, nil
	}
	return found, err
}

// List returns the paths of the files in or below a folder.
func (b *Workspace) List(ctx context.Context, folder string) ([]string, error) {
	if !fs.ValidPath(folder) || strings.Contains(folder, "\x00") {
		return nil, nil
	}
	out, err := b.git.run(ctx, "ls-tree", "-r", "-z", "--name-only", b.tree, "--", folder)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Log returns the last commits that touched a file, each as its short name and subject.
func (b *Workspace) Log(ctx context.Context, name string, limit int) ([]string, error) {
	if !fs.ValidPath(name) || strings.Contains(name, "\x00") {
		return nil, nil
	}
	out, err := b.repo.walk(ctx, "--format=%h %s", fmt.Sprint("--max-count=", limit), b.Head, "--", name)
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' }), err
}

// walk runs git rev-list over the temporary repository's commits and the real one's.
func (r *Repo) walk(ctx context.Context, args ...string) (string, error) {
	git := r.scratch
	if r.shallow {
		edge, err := r.path(ctx, "--git-path", "shallow")
		if err != nil {
			return "", err
		}
		git = git.with("GIT_SHALLOW_FILE=" + edge)
	}
	return git.run(ctx, append([]string{"rev-list", "--no-commit-header", "--encoding=UTF-8"}, args...)...)
}
