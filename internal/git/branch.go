package git

import (
	"context"
	"errors"
	"fmt"
)

// CommitterEmail is the address on the commits that a Workspace makes. Amending or
// rebasing one replaces it, so it marks those that no person has touched.
const CommitterEmail = "sotto@sotto.invalid"

func asSotto(git runner) runner {
	return git.with("GIT_AUTHOR_NAME=sotto", "GIT_COMMITTER_NAME=sotto", "GIT_AUTHOR_EMAIL="+CommitterEmail,
		"GIT_COMMITTER_EMAIL="+CommitterEmail)
}

// Commit makes the edits a commit, which becomes Head.
func (w *Workspace) Commit(ctx context.Context, message string) (err error) {
	commit, err := asSotto(w.git).withInput(message).run(ctx, "commit-tree", "-p", w.Head, w.tree)
	if err == nil {
		w.Head = commit
	}
	return err
}

// Branch returns the commit of one of the repository's own branches, or "".
func (r *Repo) Branch(ctx context.Context, name string) (string, error) {
	if _, err := r.original.run(ctx, "show-ref", "--verify", "--quiet", "refs/heads/"+name); answeredNo(err) {
		return "", nil
	}
	return r.original.run(ctx, "rev-parse", "--verify", "refs/heads/"+name)
}

// DeleteBranch removes one of the repository's own branches.
func (r *Repo) DeleteBranch(ctx context.Context, name string) error {
	_, err := r.original.run(ctx, "update-ref", "-d", "refs/heads/"+name)
	return err
}

// SaveBranch copies Head into the repository, as a branch that must still be at was,
// or be absent if that is "". It touches no work tree, and refuses a branch that is checked out.
func (w *Workspace) SaveBranch(ctx context.Context, branch, was string) error {
	if w.repo.fetched != nil {
		unlock, err := lockToWrite(ctx, w.repo.original.dir)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if now, err := w.repo.Branch(ctx, branch); err != nil {
		return err
	} else if now != was {
		return fmt.Errorf("the branch %s moved during the work, so it was left alone", branch)
	}
	if _, err := w.git.run(ctx, "update-ref", "refs/heads/kept", w.Head); err != nil {
		return err
	}
	args := fetchArgs(w.repo.scratch.dir, []string{"+refs/heads/kept:refs/heads/" + branch}, "--no-auto-maintenance")
	args = append([]string{"-c", "core.hooksPath=" + nullDevice}, args...)
	_, err := w.repo.original.with("GIT_ALLOW_PROTOCOL=file").run(ctx, args...)
	return err
}

// RemoteBranch fetches a branch for the life of the Repo, and returns its commit, or "" if there is none.
func (r *Repo) RemoteBranch(ctx context.Context, remote Remote, name string) (string, error) {
	git, err := remote.runner(r.scratch.dir)
	if err != nil {
		return "", err
	}
	const local = "refs/sotto/branch"
	_, err = git.run(ctx, fetchArgs(remote.URL, []string{"+refs/heads/" + name + ":" + local}, "--no-auto-maintenance")...)
	if err = remote.explain(err); errors.Is(err, ErrUnknownRevision) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("fetch %s: %w", name, err)
	}
	return git.run(ctx, "rev-parse", "--verify", local)
}

// Push makes Head a remote's branch, which must still be at was, or be absent if that is "".
func (w *Workspace) Push(ctx context.Context, remote Remote, branch, was string) error {
	git, err := remote.runner(w.repo.scratch.dir)
	if err != nil {
		return err
	}
	ref := "refs/heads/" + branch
	_, err = git.run(ctx, "push", "--quiet", "--force-with-lease="+ref+":"+was, "--", remote.URL, w.Head+":"+ref)
	if err != nil {
		return fmt.Errorf("push %s, which takes write access: %w", branch, remote.explain(err))
	}
	return nil
}
