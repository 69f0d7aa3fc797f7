package fix

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/fixrecord"
	"sotto/internal/git"
)

const (
	subjectPrefix = "fix(review): "
	// mostCommits is how far back a branch is read.
	mostCommits = 500
)

// unsafeInSubject matches what could mention someone, close an issue or steer CI from a commit's subject.
var unsafeInSubject = regexp.MustCompile(`[^\pL\pN.,'()_=-]+`)

func (r *run) commit(ctx context.Context, t *fixrecord.Task) error {
	subject := cmp.Or(strings.Trim(unsafeInSubject.ReplaceAllString(t.Summary, " "), " ."), "answer a comment")
	message := fmt.Sprintf("%s%.59s\n\n%s\n%s\n%s\n", subjectPrefix, subject,
		fixrecord.BaseTrailer+r.Base, fixrecord.CommentTrailer+t.Comment.ID, fixrecord.StateTrailer+string(t.State))
	err := r.bench.Commit(ctx, message)
	t.Commit = r.bench.Head
	return err
}

// earlierRuns is what earlier runs left.
type earlierRuns struct {
	// local and remote are the branch's commits, or "" where it is not.
	local, remote string
	// fixes holds the comments that need no more work, by ID.
	fixes map[string]fixrecord.Task
}

// resume checks that the branch is sotto's to replace. If it was made on this
// same base, the work goes on from its end.
func (r *run) resume(ctx context.Context) (h earlierRuns, err error) {
	h.fixes = map[string]fixrecord.Task{}
	if h.local, err = r.Repo.Branch(ctx, r.Branch); err == nil && r.Remote != nil {
		h.remote, err = r.Repo.RemoteBranch(ctx, *r.Remote, r.Branch)
	}
	if err != nil {
		return h, err
	}
	var longest []git.LogEntry
	for _, tip := range []string{h.remote, h.local} {
		chain, err := r.ownChain(ctx, tip)
		if err != nil {
			return h, err
		} else if chain = r.stillWanted(chain); len(chain) > len(longest) {
			longest = chain
		}
	}
	taken, err := r.Repo.Log(ctx, r.Base, cmp.Or(r.Target, r.Base), mostCommits)
	for _, link := range taken { // The author could have written this trailer, so it proves no fix.
		h.fixes[fixrecord.Trailer(link.Message, fixrecord.CommentTrailer)] = fixrecord.Task{
			State: fixrecord.Discussion, Detail: "A commit of the pull request says that it answers this.",
		}
	}
	for _, link := range longest {
		subject, _, _ := strings.Cut(strings.TrimPrefix(link.Message, subjectPrefix), "\n")
		done := fixrecord.Task{State: fixrecord.Partial, Commit: link.Name, Summary: subject}
		if fixrecord.Trailer(link.Message, fixrecord.StateTrailer) == string(fixrecord.Fixed) {
			done.State = fixrecord.Fixed
		}
		h.fixes[fixrecord.Trailer(link.Message, fixrecord.CommentTrailer)] = done
	}
	if err != nil || len(longest) == 0 {
		return h, err
	}
	return h, r.bench.Reset(ctx, longest[0].Name)
}

// stillWanted cuts a chain back to before the first commit that was made on
// another base, or whose comment has since been resolved or deleted.
func (r *run) stillWanted(chain []git.LogEntry) []git.LogEntry {
	for i, link := range slices.Backward(chain) {
		id := fixrecord.Trailer(link.Message, fixrecord.CommentTrailer)
		open := id == "" || slices.ContainsFunc(r.Comments, func(c fixrecord.Comment) bool { return c.ID == id })
		if r.Fresh || !open || fixrecord.Trailer(link.Message, fixrecord.BaseTrailer) != r.Base {
			return chain[i+1:]
		}
	}
	return chain
}

// ownChain returns the commits that a branch adds to the commit that sotto made
// it on, newest first. It is an error if any that Base lacks is not sotto's.
func (r *run) ownChain(ctx context.Context, tip string) ([]git.LogEntry, error) {
	if tip == "" {
		return nil, nil
	}
	chain, err := r.Repo.Log(ctx, tip, r.Base, mostCommits)
	for i, link := range chain {
		if i > 0 && link.Name == fixrecord.Trailer(chain[0].Message, fixrecord.BaseTrailer) {
			// The author has since rewritten this.
			return chain[:i], nil
		} else if link.Committer != git.CommitterEmail {
			return nil, fmt.Errorf("%w: the branch %s has a commit that is not sotto's, %.10s, which it will not overwrite; "+
				"merge or delete the branch",
				ErrSetup, r.Branch, link.Name)
		}
	}
	return chain, err
}

// deliver pushes the branch or keeps it, unless it was refused or fixes nothing.
func (r *run) deliver(ctx context.Context, h earlierRuns) (err error) {
	if !r.done.Has(fixrecord.Fixed, fixrecord.Partial) {
		return nil
	}
	if r.done.Patch, err = r.bench.Since(r.Base).Patch(ctx); err != nil {
		return err
	}
	if len(r.done.Refusals) > 0 {
		for i := range r.done.Tasks {
			if t := &r.done.Tasks[i]; t.Commit != h.fixes[t.Comment.ID].Commit {
				t.State, t.Detail, t.Commit = fixrecord.NeedsHuman, "The run's changes were refused, so none was kept.", ""
			}
		}
		return nil
	}
	// Each commit has passed. What the whole would be refused for, such as a large
	// change whose reason an earlier run gave, is still worth a look.
	whole, err := r.guard(ctx, r.Base)
	if r.done.Flags = append(r.done.Flags, slices.Concat(whole.Refusals, whole.Flags)...); err != nil {
		return err
	}
	if err := r.bench.SaveBranch(ctx, r.Branch, h.local); err != nil {
		return err
	}
	if r.done.Head = r.bench.Head; r.Remote == nil {
		return nil
	}
	if err := r.bench.Push(ctx, *r.Remote, r.Branch, h.remote); err != nil {
		return err
	}
	return r.Repo.DeleteBranch(ctx, r.Branch) // Deleting it on the forge then starts afresh.
}
