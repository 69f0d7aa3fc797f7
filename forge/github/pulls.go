package github

import (
	"context"
	"fmt"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"sotto/forge"
	"sotto/forge/internal/pulls"
	"sotto/forge/internal/transport"
)

// PullRequest returns the forge's current view of a pull request.
func (c *Client) PullRequest(ctx context.Context, ref forge.Ref) (forge.PullRequest, error) {
	pr, _, err := c.restFor(ref).PullRequests.Get(ctx, ref.Owner, ref.Repo, ref.Number)
	if err != nil {
		return forge.PullRequest{}, transport.Wrap(err, "read pull request %s", ref)
	}
	if pr.GetHead().GetSHA() == "" {
		return forge.PullRequest{},
			fmt.Errorf("read pull request %s: GitHub gave no head commit; check that its page opens", ref)
	}
	return pullRequest(ref, pr), nil
}

func pullRequest(ref forge.Ref, pr *gh.PullRequest) forge.PullRequest {
	base, head := pr.GetBase(), pr.GetHead()
	out := forge.PullRequest{
		Ref: ref, URL: pr.GetHTMLURL(), Title: pr.GetTitle(), Body: pr.GetBody(), Author: pr.GetUser().GetLogin(),
		Open: pr.GetState() == "open", Draft: pr.GetDraft(), Merged: pr.GetMerged(),
		Fork:       head.GetRepo().GetID() != base.GetRepo().GetID(),
		BaseBranch: base.GetRef(), BaseSHA: base.GetSHA(),
		HeadBranch: head.GetRef(), HeadSHA: head.GetSHA(),
		Updated: pr.GetUpdatedAt().UTC(),
	}
	// The rows of a list lack the field "merged", and an open pull request's merge commit is only a trial.
	if at := pr.GetMergedAt(); !at.IsZero() {
		out.Merged, out.MergedAt, out.MergeSHA = true, at.UTC(), pr.GetMergeCommitSHA()
	}
	for _, label := range pr.Labels {
		out.Labels = append(out.Labels, label.GetName())
	}
	return out
}

// HasMergedBy reports whether a repository has merged a pull request by an author.
// It looks at the last 500 closed issues and pull requests of theirs, and mostly
// takes one request. The list of pull requests cannot be filtered by author.
func (c *Client) HasMergedBy(ctx context.Context, ref forge.Ref, author string) (bool, error) {
	const pages = 5
	for page := 1; page != 0 && page <= pages && author != ""; {
		options := &gh.IssueListByRepoOptions{
			State: "closed", Creator: author, ListOptions: gh.ListOptions{Page: page, PerPage: 100},
		}
		rows, resp, err := c.restFor(ref).Issues.ListByRepo(ctx, ref.Owner, ref.Repo, options)
		if err != nil {
			return false, transport.Wrap(err, "list the pull requests of %s in %s/%s", author, ref.Owner, ref.Repo)
		}
		for _, row := range rows {
			if !row.GetPullRequestLinks().GetMergedAt().IsZero() && strings.EqualFold(row.GetUser().GetLogin(), author) {
				return true, nil
			}
		}
		page = resp.NextPage
	}
	return false, nil
}

// OpenPullRequests returns the open ones that were updated in or after the second of since, the latest first.
func (c *Client) OpenPullRequests(ctx context.Context, repo forge.Ref, since time.Time) ([]forge.PullRequest, error) {
	return c.listPulls(ctx, repo, pulls.Open(since))
}

// MergedPullRequests returns those that merged in or after the second of since,
// the most recently updated first, and at most limit of them if that is above 0.
func (c *Client) MergedPullRequests(
	ctx context.Context, repo forge.Ref, since time.Time, limit int,
) ([]forge.PullRequest, error) {
	return c.listPulls(ctx, repo, pulls.Merged(since, limit))
}

func (c *Client) listPulls(ctx context.Context, repo forge.Ref, into *pulls.Collector) ([]forge.PullRequest, error) {
	_, err := list(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		options := &gh.PullRequestListOptions{State: into.State, Sort: "updated", Direction: "desc", ListOptions: page}
		rows, resp, err := c.restFor(repo).PullRequests.List(ctx, repo.Owner, repo.Repo, options)
		for _, row := range rows {
			repo.Number = row.GetNumber()
			if !into.Add(pullRequest(repo, row)) {
				return nil, &gh.Response{}, err // A response with no next page ends the list.
			}
		}
		return nil, resp, err
	})
	return into.Found, transport.Wrap(err, "list the pull requests of %s/%s", repo.Owner, repo.Repo)
}
