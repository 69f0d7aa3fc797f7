package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"code.gitea.io/gitea/modules/structs"

	"sotto/forge"
	"sotto/forge/internal/pulls"
	"sotto/forge/internal/transport"
)

// PullRequest returns the forge's current view of a pull request.
func (c *Client) PullRequest(ctx context.Context, ref forge.Ref) (forge.PullRequest, error) {
	var pr structs.PullRequest
	if err := c.call(ctx, http.MethodGet, pullPath(ref), nil, &pr); err != nil {
		return forge.PullRequest{}, transport.Wrap(err, "read pull request %s", ref)
	}
	if !hasHead(pr) {
		return forge.PullRequest{},
			fmt.Errorf("read pull request %s: Gitea gave no head commit; check that its page opens", ref)
	}
	return pullRequest(ref, pr), nil
}

func hasHead(pr structs.PullRequest) bool {
	return pr.Base != nil && pr.Head != nil && pr.Head.Sha != ""
}

func pullRequest(ref forge.Ref, pr structs.PullRequest) forge.PullRequest {
	out := forge.PullRequest{
		Ref: ref, URL: pr.HTMLURL, Title: pr.Title, Body: pr.Body, Author: login(pr.Poster),
		Open: pr.State == structs.StateOpen, Draft: pr.Draft, Merged: pr.HasMerged,
		Fork:       pr.Head.RepoID != pr.Base.RepoID,
		BaseBranch: pr.Base.Ref, BaseSHA: pr.Base.Sha,
		HeadBranch: pr.Head.Ref, HeadSHA: pr.Head.Sha,
	}
	if pr.Updated != nil {
		out.Updated = pr.Updated.UTC()
	}
	// The target branch may have been deleted, or may now contain the head.
	if out.BaseSHA == "" || pr.HasMerged && pr.MergeBase != "" {
		out.BaseSHA = pr.MergeBase
	}
	if pr.HasMerged && pr.Merged != nil {
		out.MergedAt = pr.Merged.UTC()
	}
	if pr.HasMerged && pr.MergedCommitID != nil {
		out.MergeSHA = *pr.MergedCommitID
	}
	for _, label := range pr.Labels {
		if label != nil {
			out.Labels = append(out.Labels, label.Name)
		}
	}
	return out
}

// HasMergedBy reports whether a repository has merged a pull request by an author.
// It looks at up to five pages of their closed ones, and mostly takes one request.
// They are listed as issues, for which Gitea need not run git.
func (c *Client) HasMergedBy(ctx context.Context, ref forge.Ref, author string) (bool, error) {
	if author == "" {
		return false, nil
	}
	pagesLeft, merged := 5, false
	path := "/repos/" + fullName(ref) + "/issues?type=pulls&state=closed&created_by=" + url.QueryEscape(author)
	err := eachPage(ctx, c, path, func(row structs.Issue) int64 { return row.ID }, func(rows []structs.Issue) bool {
		merged = slices.ContainsFunc(rows, func(row structs.Issue) bool {
			return row.PullRequest != nil && row.PullRequest.HasMerged && strings.EqualFold(login(row.Poster), author)
		})
		pagesLeft--
		return !merged && pagesLeft > 0
	})
	return merged, transport.Wrap(err, "list the pull requests of %s in %s/%s", author, ref.Owner, ref.Repo)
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
	path := "/repos/" + fullName(repo) + "/pulls?sort=recentupdate&state=" + into.State
	number := func(row structs.PullRequest) int64 { return row.Index }
	err := eachPage(ctx, c, path, number, func(rows []structs.PullRequest) bool {
		for _, row := range rows {
			repo.Number = int(row.Index)
			if hasHead(row) && !into.Add(pullRequest(repo, row)) {
				return false
			}
		}
		return true
	})
	// A mirror has no such list. Nor has an empty repository, or one with pull requests turned off.
	if errors.Is(err, forge.ErrNotFound) {
		err = c.call(ctx, http.MethodGet, "/repos/"+fullName(repo), nil, nil)
	}
	return into.Found, transport.Wrap(err, "list the pull requests of %s/%s", repo.Owner, repo.Repo)
}
