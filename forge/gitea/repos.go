package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"code.gitea.io/gitea/modules/structs"

	"sotto/forge"
	"sotto/forge/internal/transport"
)

type repository struct {
	ID              int64
	Name            string
	Owner           struct{ Login string }
	Archived, Empty bool
}

// Repositories returns those that the account owns, or is a member or a
// collaborator of, without the archived ones.
func (c *Client) Repositories(ctx context.Context) ([]forge.Ref, error) {
	rows, err := list(ctx, c, "/user/repos", func(row repository) int64 { return row.ID })
	var refs []forge.Ref
	for _, row := range rows {
		if !row.Archived {
			refs = append(refs, forge.Ref{Owner: row.Owner.Login, Repo: row.Name})
		}
	}
	return refs, transport.Wrap(err, "list the account's repositories on %s", c.base)
}

// OpenPullRequests returns the open ones that were updated in or after the
// second of since, the latest first.
func (c *Client) OpenPullRequests(ctx context.Context, repo forge.Ref, since time.Time) ([]forge.PullRequest, error) {
	all, err := c.openPullRequests(ctx, repo, since.Truncate(time.Second))
	// A mirror has no such list. Nor has an empty repository, or one with pull requests turned off.
	if errors.Is(err, forge.ErrNotFound) {
		err = c.call(ctx, http.MethodGet, "/repos/"+fullName(repo), nil, nil)
	}
	return all, transport.Wrap(err, "list the pull requests of %s/%s", repo.Owner, repo.Repo)
}

func (c *Client) openPullRequests(ctx context.Context, repo forge.Ref, since time.Time) ([]forge.PullRequest, error) {
	var all []forge.PullRequest
	seen := map[int64]bool{}
	for page := 1; page <= transport.MaxPages; page++ {
		var rows []structs.PullRequest
		path := fmt.Sprintf("/repos/%s/pulls?state=open&sort=recentupdate&limit=50&page=%d", fullName(repo), page)
		header, err := c.exchange(ctx, http.MethodGet, path, nil, &rows)
		if err != nil {
			return nil, err
		}
		before := len(seen)
		for _, row := range rows {
			if row.Updated != nil && row.Updated.Before(since) {
				return all, nil
			}
			if !seen[row.Index] && hasHead(row) {
				repo.Number = int(row.Index)
				all = append(all, pullRequest(repo, row))
			}
			seen[row.Index] = true
		}
		if len(seen) == before || complete(header, len(seen)) {
			return all, nil
		}
	}
	return nil, transport.ErrEndlessList
}
