package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// FetchCommit makes sure that a fetched repository has a commit, given by its full name,
// which no branch need hold. It reports false if the remote no longer gives it out.
func (r *Repo) FetchCommit(ctx context.Context, remote Remote, commit string) (bool, error) {
	if !objectName.MatchString(commit) {
		return false, nil
	}
	if found, err := r.resolveIfAny(ctx, commit); found != "" || err != nil {
		return found != "", err
	}
	if err := remote.check(); err != nil {
		return false, err
	}
	unlock, err := lockToWrite(ctx, r.home.dir)
	if err != nil {
		return false, err
	}
	defer unlock()
	git, err := remote.runner(r.home.dir)
	if err != nil {
		return false, err
	}
	_, err = git.run(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head",
		"--no-auto-maintenance", "--", remote.URL, commit)
	switch {
	case err == nil:
		found, err := r.resolveIfAny(ctx, commit)
		return found != "", err
	case strings.Contains(err.Error(), "not our ref"), strings.Contains(err.Error(), "unadvertised object"):
		return false, nil
	}
	return false, fmt.Errorf("fetch commit %.10s: %w", commit, remote.explain(err))
}

// ForkPoint returns the commit at which head parted from base. It returns "" if base
// is unknown, holds head already, or has no history in common with it.
func (r *Repo) ForkPoint(ctx context.Context, base, head string) (string, error) {
	base, err := r.resolveIfAny(ctx, base)
	if base == "" {
		return "", err
	}
	common, err := r.mergeBase(ctx, base, head)
	if common == head {
		return "", err
	}
	return common, err
}

// PatchWithRenames is Patch as a pull request shows it, in which a file that moved is not new.
func (d *Diff) PatchWithRenames(ctx context.Context) (string, error) {
	args := slices.Concat([]string{"diff-tree", "-r", "--find-renames", "-l3000"}, patchFlags(),
		[]string{d.oldTree(), d.tree})
	patch, err := d.repo.scratch.run(ctx, args...)
	if patch != "" {
		patch += "\n"
	}
	return patch, err
}
