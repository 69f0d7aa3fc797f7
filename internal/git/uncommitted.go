package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-enry/go-enry/v2"
)

// Working returns this branch with its uncommitted work, untracked files included, against its merge base with
// the default branch. The work is a snapshot, so later edits do not show in it.
//
// If there is no base, the error wraps ErrNoDefaultBranch, ErrShallow or ErrUnrelated. A repository that has no
// commits needs no base, and neither does uncommitted work on a branch that left no other.
func (r *Repo) Working(ctx context.Context) (*Diff, error) {
	d, branch, err := r.uncommitted(ctx)
	if err != nil {
		return nil, err
	}
	if d.tip != "" && branch != "" {
		// What a merge in progress takes from the default branch is not this branch's work.
		heads, err := r.mergeHeads(ctx)
		if err == nil {
			d.base, err = r.mergeBase(ctx, d.Target, append(heads, d.tip)...)
		}
		if errors.Is(err, ErrUnrelated) {
			return nil, fmt.Errorf("this branch and %s have %w, so there is no base to compare with: "+
				"name a range such as BASE..HEAD, or use --staged", branch, err)
		} else if err != nil {
			return nil, err
		}
	}
	if err := d.snapshot(ctx, true); err != nil {
		return nil, err
	}
	if d.tip != "" && branch == "" {
		if err := r.checkHeadAsBase(ctx, d); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// checkHeadAsBase returns ErrNoDefaultBranch if comparing d with HEAD could pass over commits that were meant.
func (r *Repo) checkHeadAsBase(ctx context.Context, d *Diff) error {
	trunk, err := r.isOnTrunk(ctx)
	if err != nil {
		return err
	}
	committed, err := r.original.run(ctx, "rev-parse", "--verify", d.tip+"^{tree}")
	if err != nil {
		return err
	}
	parent, err := r.resolveIfAny(ctx, d.tip+"^")
	if err != nil {
		return err
	}
	// With nothing uncommitted, the user can only have meant some of the commits after the first.
	if !trunk || d.tree == committed && parent != "" {
		return r.noDefaultBranch(ctx)
	}
	return nil
}

// Uncommitted returns the work tree, untracked files included, against HEAD. It is a snapshot, as that of Working is.
func (r *Repo) Uncommitted(ctx context.Context) (*Diff, error) {
	d, _, err := r.uncommitted(ctx)
	if err != nil {
		return nil, err
	}
	if d.merging, err = r.mergeHeads(ctx); err != nil {
		return nil, err
	}
	return d, d.snapshot(ctx, true)
}

// Commit returns a commit that holds the diff's new side. It lasts only as long as the Repo, and the same files on
// the same last commit always give the same name.
func (d *Diff) Commit(ctx context.Context) (string, error) {
	const date = "@0 +0000"
	args := []string{"commit-tree", "-m", "Uncommitted work", d.tree}
	if d.tip != "" {
		args = append(args, "-p", d.tip)
	}
	return asSotto(d.repo.scratch).with("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).run(ctx, args...)
}

// Staged returns the index against HEAD.
func (r *Repo) Staged(ctx context.Context) (*Diff, error) {
	d, _, err := r.uncommitted(ctx)
	if err != nil {
		return nil, err
	}
	if d.merging, err = r.mergeHeads(ctx); err != nil {
		return nil, err
	}
	if err := d.snapshot(ctx, false); gitSaid(err, "unmerged") {
		return nil, fmt.Errorf("resolve the conflicts and stage them first: %w", err)
	} else if err != nil {
		return nil, err
	}
	return d, nil
}

// uncommitted returns a diff from HEAD that has no new side yet, and the default branch if there is one.
func (r *Repo) uncommitted(ctx context.Context) (d *Diff, branch string, err error) {
	if r.root == "" {
		return nil, "", fmt.Errorf("%w: run this in a checkout, or name a range", ErrNoWorkTree)
	}
	head, err := r.resolveIfAny(ctx, "HEAD")
	if err != nil {
		return nil, "", err
	}
	d = &Diff{Target: head, repo: r, base: head, tip: head}
	if branch, err = r.DefaultBranch(ctx); err == nil {
		d.Target, err = r.Resolve(ctx, branch)
	}
	if err != nil && !errors.Is(err, ErrNoDefaultBranch) {
		return nil, "", err
	}
	return d, branch, nil
}

// snapshot makes the index the diff's new side, after staging the whole work tree if asked to. It uses the
// user's work tree and settings, but a copy of their index, and puts new objects in the temporary repository.
func (d *Diff) snapshot(ctx context.Context, workTree bool) error {
	r := d.repo
	dir, err := os.MkdirTemp(r.scratch.dir, "index-")
	index := filepath.Join(dir, "index")
	if err == nil {
		err = copyWithTime(r.index, index)
	}
	if err != nil {
		return fmt.Errorf("copy git's index: %w", err)
	}
	git := r.original.with("GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+filepath.Join(r.scratch.dir, "objects"))
	if workTree {
		if d.largeBinaries, err = r.stageAll(ctx, git); err != nil {
			return fmt.Errorf("read the work tree: %w", err)
		}
	}
	d.tree, err = git.run(ctx, withoutSideEffects("write-tree", "--missing-ok")...)
	return err
}

// copyWithTime copies an index with its modification time, from which git can
// tell that a file may have been edited in the instant that it was staged.
func copyWithTime(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // Nothing was ever staged.
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// withoutSideEffects adds the settings that keep a command on a copied index from
// writing to the user's repository, starting their hooks or refusing a file.
func withoutSideEffects(args ...string) []string {
	return append([]string{
		"-c", "core.hooksPath=" + nullDevice, "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false",
		"-c", "core.untrackedCache=false", "-c", "core.safecrlf=false", "-c", "core.fsync=none",
		"-c", "core.looseCompression=1",
	}, args...)
}

// stageAll brings a copied index up to the work tree. It passes over untracked
// repositories, and returns the untracked binary files too large to be worth copying.
func (r *Repo) stageAll(ctx context.Context, git runner) (largeBinaries []string, err error) {
	if _, err := git.run(ctx, withoutSideEffects("add", "--update", "--sparse")...); err != nil {
		return nil, err
	}
	untracked, err := git.run(ctx, withoutSideEffects("ls-files", "-z", "--others", "--exclude-standard")...)
	if err != nil {
		return nil, err
	}
	var paths strings.Builder
	for path := range strings.SplitSeq(untracked, "\x00") {
		switch {
		case path == "", strings.HasSuffix(path, "/"):
		case isLargeBinary(filepath.Join(r.root, path)):
			largeBinaries = append(largeBinaries, path)
		default:
			paths.WriteString(path + "\x00")
		}
	}
	git = git.withInput(paths.String())
	_, err = git.run(ctx, withoutSideEffects("update-index", "--add", "--remove", "--replace", "-z", "--stdin")...)
	return largeBinaries, err
}

func isLargeBinary(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Size() <= maxFileBytes {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, 8<<10))
	return err == nil && enry.IsBinary(start)
}
