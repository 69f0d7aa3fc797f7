package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const shallowAdvice = "run `git fetch --unshallow` (in a workflow, check out with fetch-depth: 0)"

var objectName = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Resolve returns the commit that rev names, or ErrUnknownRevision.
func (r *Repo) Resolve(ctx context.Context, rev string) (sha string, err error) {
	if sha, ok := r.fetched[rev]; ok {
		return sha, nil
	}
	unknown := fmt.Errorf("%w %q", ErrUnknownRevision, rev)
	if r.shallow {
		unknown = fmt.Errorf("%w: this is a shallow clone, so check the name or %s", unknown, shallowAdvice)
	}
	if rev == "" || rev[0] == '-' || strings.Contains(rev, "\x00") {
		return "", unknown
	}
	sha, err = r.home.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if exit, ok := errors.AsType[*exitError](err); ok && exit.message != "" {
		return "", fmt.Errorf("%w: %s", unknown, exit.message)
	} else if ok || err == nil && !objectName.MatchString(sha) {
		return "", unknown
	}
	return sha, err
}

// resolveIfAny returns "" for a revision that does not exist.
func (r *Repo) resolveIfAny(ctx context.Context, rev string) (string, error) {
	sha, err := r.Resolve(ctx, rev)
	if errors.Is(err, ErrUnknownRevision) {
		return "", nil
	}
	return sha, err
}

// DefaultBranch returns the full name of the branch that changes are merged
// into, or ErrNoDefaultBranch. The remote's branch comes before a local one.
func (r *Repo) DefaultBranch(ctx context.Context) (rev string, err error) {
	candidates := []string{"refs/remotes/origin/HEAD"}
	for _, name := range []string{"main", "master", "trunk", "develop"} {
		candidates = append(candidates, "refs/remotes/origin/"+name, "refs/heads/"+name)
	}
	out, err := r.home.run(ctx, append([]string{"for-each-ref", "--format=%(refname) %(symref)"}, candidates...)...)
	if err != nil {
		return "", err
	}
	found := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		name, target, _ := strings.Cut(line, " ")
		found[name] = cmp.Or(target, name)
	}
	for _, name := range candidates {
		if rev, ok := found[name]; ok {
			return rev, nil
		}
	}
	return "", fmt.Errorf("%w: name a range, or run `git remote set-head origin --auto`", ErrNoDefaultBranch)
}

// mergeBase returns "" for commits that have no history in common.
func (r *Repo) mergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := r.home.run(ctx, "merge-base", a, b)
	switch {
	case isNo(err) && r.shallow:
		return "", fmt.Errorf("%w: %s", ErrShallow, shallowAdvice)
	case isNo(err):
		return "", nil
	default:
		return base, err
	}
}

func (r *Repo) resolveBoth(ctx context.Context, base, head string) (target, tip, common string, err error) {
	if target, err = r.Resolve(ctx, base); err != nil {
		return "", "", "", err
	}
	if tip, err = r.Resolve(ctx, head); err != nil {
		return "", "", "", err
	}
	common, err = r.mergeBase(ctx, target, tip)
	return target, tip, common, err
}

// Between returns what head changed since it parted from base, as a pull
// request shows it.
func (r *Repo) Between(ctx context.Context, base, head string) (*Diff, error) {
	target, tip, common, err := r.resolveBoth(ctx, base, head)
	if err != nil {
		return nil, err
	}
	if common == "" {
		return nil, fmt.Errorf("%s and %s have no history in common", base, head)
	}
	return r.committed(target, common, tip), nil
}

// Range returns the change that spec names. "A..B" and "A...B" are what B
// changed since it parted from A, and a side left out is HEAD. If B has nothing
// of its own, or no history in common with A, the two are compared directly.
// "REV" and "REV^!" are one commit against its first parent.
func (r *Repo) Range(ctx context.Context, spec string) (*Diff, error) {
	base, head, isRange := strings.Cut(spec, "..")
	if !isRange {
		return r.commit(ctx, strings.TrimSuffix(spec, "^!"))
	}
	head = strings.TrimPrefix(head, ".")
	if base == "" && head == "" {
		return nil, fmt.Errorf("%w %q", ErrUnknownRevision, spec)
	}
	target, tip, common, err := r.resolveBoth(ctx, cmp.Or(base, "HEAD"), cmp.Or(head, "HEAD"))
	if err != nil {
		return nil, err
	}
	if common == "" || common == tip {
		common = target
	}
	return r.committed(target, common, tip), nil
}

func (r *Repo) commit(ctx context.Context, rev string) (*Diff, error) {
	tip, err := r.Resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	// The commit itself is read, since a shallow clone passes off its oldest
	// commits as roots.
	raw, err := r.scratch.run(ctx, "cat-file", "commit", tip)
	if err != nil {
		return nil, err
	}
	headers, _, _ := strings.Cut(raw, "\n\n")
	_, parents, hasParent := strings.Cut(headers, "\nparent ")
	if !hasParent {
		return r.committed("", "", tip), nil
	}
	parent, _, _ := strings.Cut(parents, "\n")
	if parent, err = r.Resolve(ctx, parent); errors.Is(err, ErrUnknownRevision) && r.shallow {
		return nil, fmt.Errorf("%w: %s", ErrShallow, shallowAdvice)
	} else if err != nil {
		return nil, err
	}
	return r.committed(parent, parent, tip), nil
}

func (r *Repo) committed(target, base, head string) *Diff {
	return &Diff{Target: target, Head: head, repo: r, base: base, tip: head, tree: head}
}
