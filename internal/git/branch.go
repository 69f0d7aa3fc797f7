package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// CommitterEmail is the address on the commits that a Workspace makes. Amending or
// rebasing one replaces it, so it marks those that no person has touched.
const CommitterEmail = "sotto@sotto.invalid"

// Commit makes the edits a commit, which becomes Head.
func (b *Workspace) Commit(ctx context.Context, message string) (err error) {
	git := b.git.with("GIT_AUTHOR_NAME=sotto", "GIT_COMMITTER_NAME=sotto", "GIT_AUTHOR_EMAIL="+CommitterEmail,
		"GIT_COMMITTER_EMAIL="+CommitterEmail)
	git.stdin = message
	commit, err := git.run(ctx, "commit-tree", "-p", b.Head, b.tree)
	if err == nil {
		b.Head = commit
	}
	return err
}

// A LogEntry is one commit in a chain.
type LogEntry struct{ Name, Committer, Message string }

// Log returns up to limit of the commits that tip has and base has not, the newest first.
func (r *Repo) Log(ctx context.Context, tip, base string, limit int) (chain []LogEntry, err error) {
	out, err := r.walk(ctx, "--topo-order", "--format=%H%x00%ce%x00%B%x00", fmt.Sprint("--max-count=", limit), tip,
		"^"+base, "--")
	for fields := strings.Split(out, "\x00"); len(fields) > 3; fields = fields[3:] {
		chain = append(chain, LogEntry{strings.TrimSpace(fields[0]), fields[1], fields[2]})
	}
	return chain, err
}

// Branch returns the commit of one of the repository's own branches, or "".
func (r *Repo) Branch(ctx context.Context, name string) (string, error) {
	if _, err := r.home.run(ctx, "show-ref", "--verify", "--quiet", "refs/heads/"+name); isNo(err) {
		return "", nil
	}
	return r.home.run(ctx, "rev-parse", "--verify", "refs/heads/"+name)
}

// DeleteBranch removes one of the repository's own branches.
func (r *Repo) DeleteBranch(ctx context.Context, name string) error {
	_, err := r.home.run(ctx, "update-ref", "-d", "refs/heads/"+name)
	return err
}

// Dir returns the folder from which the repository can be fetched.
func (r *Repo) Dir() string { return r.home.dir }

// SaveBranch copies Head into the repository, as a branch that must still be at was,
// or be absent if that is "". It touches no work tree, and refuses a branch that is checked out.
func (b *Workspace) SaveBranch(ctx context.Context, branch, was string) error {
	if b.repo.fetched != nil {
		unlock, err := lockToWrite(ctx, b.repo.home.dir)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if now, err := b.repo.Branch(ctx, branch); err != nil {
		return err
	} else if now != was {
		return fmt.Errorf("the branch %s moved during the work, so it was left alone", branch)
	}
	if _, err := b.git.run(ctx, "update-ref", "refs/heads/kept", b.Head); err != nil {
		return err
	}
	_, err := b.repo.home.with("GIT_ALLOW_PROTOCOL=file").run(ctx, "-c", "core.hooksPath="+nowhere, "fetch", "--quiet",
		"--no-tags",
		"--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-maintenance", "--", b.repo.scratch.dir,
		"+refs/heads/kept:refs/heads/"+branch)
	return err
}

// RemoteBranch fetches a branch for the life of the Repo, and returns its commit, or "" if there is none.
func (r *Repo) RemoteBranch(ctx context.Context, remote Remote, name string) (string, error) {
	git, err := r.reach(remote)
	if err != nil {
		return "", err
	}
	const local = "refs/sotto/branch"
	_, err = git.run(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-maintenance", "--",
		remote.URL, "+refs/heads/"+name+":"+local)
	if err = remote.explain(err); errors.Is(err, ErrUnknownRevision) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("fetch %s: %w", name, err)
	}
	return git.run(ctx, "rev-parse", "--verify", local)
}

// Push makes Head a remote's branch, which must still be at was, or be absent if that is "".
func (b *Workspace) Push(ctx context.Context, remote Remote, branch, was string) error {
	git, err := b.repo.reach(remote)
	if err != nil {
		return err
	}
	ref := "refs/heads/" + branch
	if _, err = git.run(ctx, "push", "--quiet", "--force-with-lease="+ref+":"+was, "--", remote.URL,
		b.Head+":"+ref); err != nil {
		return fmt.Errorf("push %s, which takes write access: %w", branch, remote.explain(err))
	}
	return nil
}

func (r *Repo) reach(remote Remote) (runner, error) {
	if err := remote.check(); err != nil {
		return runner{}, err
	}
	return remote.runner(r.scratch.dir)
}

// Base returns the old side's commit, or "" if it has none.
func (d *Diff) Base() string { return d.base }

// Workspace returns one on the new side, at the last commit with any uncommitted work as edits.
func (d *Diff) Workspace(ctx context.Context) (*Workspace, error) {
	b, err := d.repo.Workspace(ctx, cmp.Or(d.tip, d.tree))
	if err == nil {
		b.tree = d.tree
	}
	return b, err
}

// Repo returns the repository that the change is in.
func (d *Diff) Repo() *Repo { return d.repo }
