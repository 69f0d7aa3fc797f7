package gitea

import (
	"context"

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
