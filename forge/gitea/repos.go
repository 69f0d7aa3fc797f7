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
func (c *Client) OpenPullRequests(
	ctx context.Context, repo forge.Ref, since time.Time,
) (all []forge.PullRequest, err error) {
	err = c.eachPullRequest(ctx, repo, "open", since, func(pr forge.PullRequest) bool {
		all = append(all, pr)
		return true
	})
	return all, err
}

// eachPullRequest visits those in a state that were updated in or after the second
// of since, the latest first, for as long as visit returns true.
func (c *Client) eachPullRequest(
	ctx context.Context, repo forge.Ref, state string, since time.Time, visit func(forge.PullRequest) bool,
) error {
	err := c.pagePullRequests(ctx, repo, state, since.Truncate(time.Second), visit)
	// A mirror has no such list. Nor has an empty repository, or one with pull requests turned off.
	if errors.Is(err, forge.ErrNotFound) {
		err = c.call(ctx, http.MethodGet, "/repos/"+fullName(repo), nil, nil)
	}
	return transport.Wrap(err, "list the pull requests of %s/%s", repo.Owner, repo.Repo)
}

func (c *Client) pagePullRequests(
	ctx context.Context, repo forge.Ref, state string, since time.Time, visit func(forge.PullRequest) bool,
) error {
	seen := map[int64]bool{}
	for page := 1; page <= transport.MaxPages; page++ {
		var rows []structs.PullRequest
		path := fmt.Sprintf("/repos/%s/pulls?state=%s&sort=recentupdate&limit=50&page=%d", fullName(repo), state, page)
		header, err := c.exchange(ctx, http.MethodGet, path, nil, &rows)
		if err != nil {
			return err
		}
		before := len(seen)
		for _, row := range rows {
			repo.Number = int(row.Index)
			if row.Updated != nil && row.Updated.Before(since) || !seen[row.Index] && hasHead(row) &&
				!visit(pullRequest(repo, row)) {
				return nil
			}
			seen[row.Index] = true
		}
		if len(seen) == before || complete(header, len(seen)) {
			return nil
		}
	}
	return transport.ErrEndlessList
}
