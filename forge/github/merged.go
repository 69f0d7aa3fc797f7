package github

import (
	"context"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"sotto/forge"
	"sotto/forge/internal/transport"
)

// HasMergedBy reports whether a repository has merged a pull request by an author.
// It looks at the last 500 closed issues and pull requests of theirs, and mostly
// takes one request. The list of pull requests cannot be filtered by author.
func (c *Client) HasMergedBy(ctx context.Context, ref forge.Ref, author string) (bool, error) {
	const pages = 5
	rest, err := c.restFor(ctx, ref)
	if err != nil || author == "" {
		return false, err
	}
	for page := 1; page != 0 && page <= pages; {
		options := &gh.IssueListByRepoOptions{
			State: "closed", Creator: author, ListOptions: gh.ListOptions{Page: page, PerPage: 100},
		}
		rows, resp, err := rest.Issues.ListByRepo(ctx, ref.Owner, ref.Repo, options)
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

// MergedPullRequests returns those that merged in or after the second of since,
// the most recently updated first, and at most limit of them if that is above 0.
func (c *Client) MergedPullRequests(
	ctx context.Context, repo forge.Ref, since time.Time, limit int,
) (all []forge.PullRequest, err error) {
	err = c.eachPullRequest(ctx, repo, "closed", since, func(pr forge.PullRequest) bool {
		if pr.Merged && !pr.MergedAt.Before(since.Truncate(time.Second)) {
			all = append(all, pr)
		}
		return limit <= 0 || len(all) < limit
	})
	return all, err
}
