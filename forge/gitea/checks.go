package gitea

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"code.gitea.io/gitea/modules/structs"

	"sotto/forge"
	"sotto/forge/internal/statuses"
	"sotto/forge/internal/transport"
)

// SetStatus sets a commit's status, with a description of at most 255 characters.
func (c *Client) SetStatus(ctx context.Context, ref forge.Ref, sha string, status forge.Status) error {
	err := statuses.Check(sha, status)
	if err == nil {
		err = c.call(ctx, http.MethodPost, "/repos/"+fullName(ref)+"/statuses/"+sha, map[string]string{
			"context": status.Name, "state": string(status.State),
			"description": statuses.Describe(status.Description, 255), "target_url": status.URL,
		}, nil)
	}
	err = transport.Advise(err, "a status needs write access to the repository, and the scope write:repository",
		http.StatusForbidden)
	return transport.Wrap(err, "set the status of %.10s on %s", sha, ref)
}

// FailedChecks returns the statuses of a commit whose latest state is a failure
// or an error. Gitea Actions reports its jobs as statuses, with no annotations.
func (c *Client) FailedChecks(ctx context.Context, ref forge.Ref, sha string) ([]forge.Check, error) {
	path := "/repos/" + fullName(ref) + "/commits/" + url.PathEscape(sha) + "/statuses"
	rows, err := list(ctx, c, path, func(row structs.CommitStatus) int64 { return row.ID })
	if err != nil {
		return nil, transport.Wrap(err, "list the statuses of %.10s on %s", sha, ref)
	}
	slices.SortFunc(rows, func(a, b structs.CommitStatus) int {
		return cmp.Or(cmp.Compare(a.Context, b.Context), cmp.Compare(b.ID, a.ID))
	})
	var checks []forge.Check
	for _, row := range slices.CompactFunc(rows, func(a, b structs.CommitStatus) bool { return a.Context == b.Context }) {
		if row.State.IsFailure() || row.State.IsError() {
			checks = append(checks, forge.Check{Name: row.Context, Summary: row.Description})
		}
	}
	return checks, nil
}
