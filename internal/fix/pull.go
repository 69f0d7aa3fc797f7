package fix

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"sotto/forge"
	"sotto/internal/fixrecord"
	"sotto/internal/git"
	"sotto/internal/pipeline/target"
	"sotto/internal/publish"
	"sotto/internal/publish/history"
)

// A Forge is what fixing a pull request needs of one.
type Forge interface {
	history.Rights
	publish.Replier
	Features() forge.Features
	InlineComments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	ThreadResolvers(ctx context.Context, ref forge.Ref) (map[int64]string, error)
	Remote(ctx context.Context, ref forge.Ref) (forge.Remote, error)
	OpenPullRequests(ctx context.Context, repo forge.Ref, since time.Time) ([]forge.PullRequest, error)
	CreateDraft(ctx context.Context, repo forge.Ref, d forge.Draft) (forge.PullRequest, error)
	EditDescription(ctx context.Context, ref forge.Ref, body string) error
}

// A PullRequestJob is a job on a pull request's open comments.
type PullRequestJob struct {
	// Job lacks what Target gives it.
	Job
	Client Forge
	Target *target.Target
	// Login is sotto's account, or "" if it has none.
	Login string
	// BotLogin is the account that posts reviews, which differs from Login when someone uses a token of their own.
	BotLogin string
	// WritersOnly leaves out what people without write access said.
	WritersOnly bool
	// Push opens a draft pull request, and answers the comments.
	Push bool
}

// Run is as for a Job.
func (p PullRequestJob) Run(ctx context.Context) (fixrecord.Record, error) {
	pr, job := *p.Target.PullRequest, p.Job
	switch {
	case !pr.Open:
		return fixrecord.Record{}, fmt.Errorf("%w: the pull request is closed", ErrSetup)
	case p.Push && pr.Fork:
		return fixrecord.Record{},
			fmt.Errorf("%w: the author's branch is in a fork, where no draft can be opened; leave out --push, and send "+
				"them the diff", ErrSetup)
	}
	inline, err := p.Client.InlineComments(ctx, pr.Ref)
	if err == nil {
		job.Comments, err = p.comments(ctx, inline)
	}
	if err == nil {
		err = p.place(ctx, job.Comments, inline)
	}
	if err != nil {
		return fixrecord.Record{}, err
	}
	job.Repo, job.Repository, job.Target = p.Target.Diff.Repo(), p.Target.Repository, p.Target.Diff.Target
	job.Base, job.Branch = pr.HeadSHA, PullBranch(pr.Ref.Number)
	if p.Push {
		remote, err := p.Client.Remote(ctx, pr.Ref)
		if err != nil {
			return fixrecord.Record{}, err
		}
		job.Remote = &git.Remote{URL: remote.URL, Authorization: remote.Authorization, CAFile: p.Settings.CAFile}
	}
	done, err := job.Run(ctx)
	if err == nil && p.Push && done.Head != "" {
		done.Draft, err = p.putDraft(ctx, pr, done)
	}
	if err != nil || !p.Push {
		return done, err
	}
	return done, p.answer(ctx, pr, done, inline)
}

// place moves comments to where their lines are at the head. Gitea does not do so
// after a push, and GitHub gives up once a line has changed.
func (p PullRequestJob) place(ctx context.Context, comments []fixrecord.Comment, inline []forge.Comment) error {
	bench, err := p.Target.Diff.Repo().Workspace(ctx, p.Target.PullRequest.HeadSHA)
	if err != nil {
		return err
	}
	for i, c := range comments {
		made := original(inline, c)
		if made.OriginalLine == 0 {
			continue
		}
		if now, known := bench.Follow(ctx, made.Commit, git.Span{
			Path: c.Path, First: made.OriginalLine, Last: made.OriginalLine,
		}); known {
			comments[i].Path, comments[i].Line = now.Path, now.Last
		}
	}
	return nil
}

// PullBranch names the branch that holds a pull request's fixes.
func PullBranch(number int) string { return fmt.Sprint("sotto/fix-pr-", number) }

func original(inline []forge.Comment, c fixrecord.Comment) forge.Comment {
	return inline[slices.IndexFunc(inline, func(o forge.Comment) bool { return strconv.FormatInt(o.ID, 10) == c.ID })]
}

// answer replies to each comment, once for each state and commit that it reaches.
func (p PullRequestJob) answer(ctx context.Context, pr forge.PullRequest, done fixrecord.Record, inline []forge.Comment) error {
	for _, t := range done.Tasks {
		reply := publish.Reply{
			To: original(inline, t.Comment), Key: "fix-" + t.Comment.ID + "-" + string(t.State) + t.Commit,
			Body: taskReply(t, done.Draft),
		}
		if _, err := reply.Post(ctx, p.Client, pr, p.Login, inline); err != nil {
			return err
		}
	}
	return nil
}
