package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sotto/forge"
	"sotto/internal/fixrecord"
	"sotto/internal/pipeline/engine"
	"sotto/internal/walk"
	"sotto/review"
)

// putDraft opens the draft, or finds the open one, and only then has the model
// explain the fixes for its description. So no failure there can lose the draft.
func (p PullRequestJob) putDraft(ctx context.Context, pr forge.PullRequest, done fixrecord.Record) (string, error) {
	client := p.Client
	body := func(walkthrough *walk.Walkthrough) string {
		return draftDescription(done, walkthrough, pr.Ref.Number, client.Features().MaxBody)
	}
	open, err := client.OpenPullRequests(ctx, pr.Ref, time.Time{})
	if err != nil {
		return "", err
	}
	var draft forge.PullRequest
	if i := slices.IndexFunc(open, func(o forge.PullRequest) bool {
		return !o.Fork && o.HeadBranch == done.Branch && o.BaseBranch == pr.HeadBranch
	}); i >= 0 {
		if draft = open[i]; !strings.EqualFold(draft.Author, p.Login) {
			return draft.URL, nil
		}
	} else if draft, err = client.CreateDraft(ctx, pr.Ref, forge.Draft{
		Head: done.Branch, Base: pr.HeadBranch, Title: fmt.Sprintf("Fixes for the review of #%d", pr.Ref.Number),
		Body: body(nil),
	}); err != nil {
		return "", err
	}
	walkthrough, err := p.walk(ctx, done)
	if err != nil {
		p.logf("the draft's walkthrough is not complete: %v", err)
	}
	return draft.URL, client.EditDescription(ctx, draft.Ref, body(walkthrough))
}

// walk explains the fixes. Beside an error, it returns what there is, if anything.
func (p PullRequestJob) walk(ctx context.Context, done fixrecord.Record) (*walk.Walkthrough, error) {
	if deadline, ok := ctx.Deadline(); ok { // The description and the replies are still to be posted.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	diff := p.Target.Diff.Repo().Diff(done.Base, done.Head)
	change, err := diff.Change(ctx)
	if err != nil {
		return nil, err
	}
	c := walk.Config{
		Input: review.Input{
			Change: change, Source: diff, Policy: p.Target.Input.Policy, Repository: p.Target.Input.Repository,
		},
		Model: p.Model, Diff: diff, DataDir: p.Settings.DataDir, Unsaved: []fixrecord.Record{done},
	}
	if answers := engine.Answers(p.Settings, "answers"); answers != nil {
		c.Cache = answers
	}
	guide, err := walk.New(ctx, c)
	if err != nil {
		return nil, err
	}
	p.logf("explaining the fixes for the draft")
	err = guide.ExplainAll(ctx, nil)
	return new(guide.Walkthrough()), err
}
