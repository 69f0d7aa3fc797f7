package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"sotto/forge"
	"sotto/forge/internal/transport"
)

// CreateDraft opens a draft pull request. It returns forge.ErrRefused if one is
// already open for the branches, or if the repository's plan has no drafts.
func (c *Client) CreateDraft(ctx context.Context, repo forge.Ref, d forge.Draft) (forge.PullRequest, error) {
	action := fmt.Sprintf("open a draft from %s into %s in %s/%s", d.Head, d.Base, repo.Owner, repo.Repo)
	pr, _, err := c.restFor(repo).PullRequests.Create(ctx, repo.Owner, repo.Repo, &gh.NewPullRequest{
		Head: &d.Head, Base: &d.Base, Title: &d.Title, Body: &d.Body, Draft: gh.Bool(true),
	})
	if err != nil {
		return forge.PullRequest{}, transport.Wrap(c.adviseDraft(err), "%s", action)
	}
	repo.Number = pr.GetNumber()
	if repo.Number == 0 {
		return forge.PullRequest{}, fmt.Errorf("%s: GitHub gave no number; check whether it was opened", action)
	}
	return pullRequest(repo, pr), nil
}

func (c *Client) adviseDraft(err error) error {
	if c.config.JobToken {
		err = transport.Advise(err,
			"give the job `permissions: pull-requests: write`, and allow Actions to create pull requests in the "+
				"repository's settings", http.StatusForbidden)
	}
	advice := "check that both branches exist and differ, that no pull request is open for them, and that the account " +
		"can write to the repository"
	if strings.Contains(err.Error(), "Draft pull requests are not supported") {
		advice = "this repository's GitHub plan has no drafts, so open a pull request from the branch yourself"
	}
	return transport.Advise(err, advice, http.StatusUnprocessableEntity)
}

// EditDescription replaces the text of a pull request, and nothing else.
func (c *Client) EditDescription(ctx context.Context, ref forge.Ref, body string) error {
	_, _, err := c.restFor(ref).PullRequests.Edit(ctx, ref.Owner, ref.Repo, ref.Number, &gh.PullRequest{Body: &body})
	return transport.Wrap(err, "edit the description of %s", ref)
}
