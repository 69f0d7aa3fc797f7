package target

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"sotto/chunker"
	"sotto/internal/config"
	"sotto/internal/git"
	"sotto/internal/secret"
	"sotto/review"
)

// Local opens a target that is not a pull request: a patch file, "-" for a
// patch on stdin, a git range, or "" for the branch and its uncommitted work.
func Local(ctx context.Context, spec string, stdin io.Reader) (*Target, error) {
	if spec == "-" {
		return openPatch(ctx, "standard input", stdin)
	}
	if info, err := os.Stat(spec); err == nil && !info.IsDir() {
		if info.Size() > chunker.MaxPatchBytes {
			return nil, fmt.Errorf("%w: %s is larger than the limit of %d MiB; review a part of it, or the commits", ErrInput,
				spec, chunker.MaxPatchBytes>>20)
		}
		file, err := os.Open(spec)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrInput, err)
		}
		defer file.Close()
		return openPatch(ctx, spec, file)
	}

	repo, err := git.Open(ctx, ".")
	switch {
	case errors.Is(err, git.ErrNotRepository) && spec == "":
		return nil, fmt.Errorf("%w: %w; go to one, or name a patch file or a pull request", ErrInput, err)
	case errors.Is(err, git.ErrNotRepository):
		return nil, fmt.Errorf("%w: there is no file called %s, and no git repository here for it to be a range of",
			ErrInput, spec)
	case err != nil:
		return nil, err
	case spec == "":
		return openWorking(ctx, repo)
	}
	t, err := fromRepo(ctx, repo, func(ctx context.Context) (*git.Diff, error) { return repo.Range(ctx, spec) })
	switch {
	case errors.Is(err, git.ErrUnknownRevision):
		return nil, fmt.Errorf("%w: %s is not a patch file, nor a range (%w); to review some paths only, use --path",
			ErrInput, spec, err)
	case err != nil:
		return nil, err
	case t.Diff.Base() == t.Diff.Head:
		t.Notice = fmt.Sprintf("%s holds no commits: its right side is merged into its left, or only behind it", spec)
	case !strings.Contains(spec, "..") && !strings.HasSuffix(spec, "^!"):
		t.Notice = fmt.Sprintf("reviewing the one commit at %s; for your work since then, use %[1]s..HEAD", spec)
	}
	return t, nil
}

// openWorking opens the branch with its uncommitted work. The target owns repo.
func openWorking(ctx context.Context, repo *git.Repo) (*Target, error) {
	t, err := fromRepo(ctx, repo, repo.Working)
	if err != nil || t.Diff.Base() == "" {
		return t, err
	}
	if _, err := repo.DefaultBranch(ctx); errors.Is(err, git.ErrNoDefaultBranch) {
		t.Notice = "this branch has no other as its base, so only uncommitted work is reviewed; for commits, name a range"
	}
	return t, nil
}

// Settings returns the .sotto.yaml that a review of local work in dir would use.
// With no repository there, or no default branch, it is empty.
func Settings(ctx context.Context, dir string) (config.Repository, error) {
	var tree review.Tree
	if repo, err := git.Open(ctx, dir); err == nil {
		defer repo.Close()
		tree = defaultTree(ctx, repo).Unmasked()
	}
	return config.LoadRepository(ctx, tree)
}

// defaultTree returns a tree with no files if the repository has no default branch.
func defaultTree(ctx context.Context, repo *git.Repo) *git.Tree {
	if branch, err := repo.DefaultBranch(ctx); err == nil {
		return repo.Tree(branch)
	}
	return repo.Tree("")
}

// Staged opens what the next commit would hold.
func Staged(ctx context.Context) (*Target, error) {
	repo, err := git.Open(ctx, ".")
	if err != nil {
		return nil, err
	}
	return fromRepo(ctx, repo, repo.Staged)
}

// Uncommitted opens all that has changed since the last commit: staged, unstaged and untracked.
func Uncommitted(ctx context.Context) (*Target, error) {
	repo, err := git.Open(ctx, ".")
	if err != nil {
		return nil, err
	}
	return fromRepo(ctx, repo, repo.Uncommitted)
}

// openPatch takes policy and rules from the default branch of the repository that
// the user is in, if any. Its files give context wherever they match the patch.
func openPatch(ctx context.Context, name string, r io.Reader) (*Target, error) {
	change, commits, err := chunker.ParseSeries(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	repo, err := git.Open(ctx, ".")
	if err != nil {
		t := &Target{Input: review.Input{Change: change}, Secrets: secret.Search{Masker: new(secret.Masker)}}
		t.searchPatch(commits)
		return t, nil //nolint:nilerr // A patch needs no repository.
	}
	tree := defaultTree(ctx, repo)
	t := &Target{
		Input:   review.Input{Change: change, Target: tree},
		Secrets: loadSecretRules(ctx, repo, tree), repo: repo, settings: tree.Unmasked(),
	}
	if t.Input.Repository, err = repo.CommonDir(ctx); err != nil {
		return nil, errors.Join(err, repo.Close())
	}
	repo.WorkTree().Learn(change.Files)
	t.searchPatch(commits)
	return t, nil
}
