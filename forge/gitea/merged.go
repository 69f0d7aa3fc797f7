package gitea

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"code.gitea.io/gitea/modules/structs"

	"sotto/forge"
	"sotto/forge/internal/transport"
)

// HasMergedBy reports whether a repository has merged a pull request by an author.
// It looks at up to five pages of their closed ones, and mostly takes one request.
// They are listed as issues, for which Gitea need not run git.
func (c *Client) HasMergedBy(ctx context.Context, ref forge.Ref, author string) (bool, error) {
	const pages = 5
	for page, seen := 1, 0; page <= pages && author != ""; page++ {
		var rows []structs.Issue
		path := fmt.Sprintf("/repos/%s/issues?type=pulls&state=closed&limit=50&page=%d&created_by=%s", fullName(ref), page,
			url.QueryEscape(author))
		header, err := c.exchange(ctx, http.MethodGet, path, nil, &rows)
		if err != nil {
			return false, transport.Wrap(err, "list the pull requests of %s in %s/%s", author, ref.Owner, ref.Repo)
		}
		for _, row := range rows {
			if row.PullRequest != nil && row.PullRequest.HasMerged && strings.EqualFold(login(row.Poster), author) {
				return true, nil
			}
		}
		seen += len(rows)
		if len(rows) == 0 || complete(header, seen) {
			break
		}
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
