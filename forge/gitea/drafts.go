package gitea

import (
	"context"
	"fmt"
	"net/http"

	"code.gitea.io/gitea/modules/structs"

	"sotto/forge"
	"sotto/forge/internal/transport"
)

// CreateDraft opens a pull request with "WIP: " before its title, which is how
// Gitea marks a draft. It returns forge.ErrRefused if one is already open for
// the branches.
func (c *Client) CreateDraft(ctx context.Context, repo forge.Ref, d forge.Draft) (forge.PullRequest, error) {
	action := fmt.Sprintf("open a draft from %s into %s in %s/%s", d.Head, d.Base, repo.Owner, repo.Repo)
	in := map[string]string{"head": d.Head, "base": d.Base, "title": "WIP: " + d.Title, "body": d.Body}
	var pr structs.PullRequest
	err := c.call(ctx, http.MethodPost, "/repos/"+fullName(repo)+"/pulls", in, &pr)
	switch {
	case transport.HasStatus(err, http.StatusConflict):
		return forge.PullRequest{}, fmt.Errorf("%s: %w: a pull request already exists for these branches", action,
			forge.ErrRefused)
	case err != nil:
		err = transport.Advise(err,
			"check that both branches exist, and that the token has the scope write:repository and its account can write to "+
				"the repository",
			http.StatusForbidden, http.StatusNotFound)
		return forge.PullRequest{}, transport.Wrap(err, "%s", action)
	case pr.Index == 0 || pr.Base == nil || pr.Head == nil:
		return forge.PullRequest{}, fmt.Errorf("%s: Gitea gave no pull request; check whether it was opened", action)
	}
	repo.Number = int(pr.Index)
	return pullRequest(repo, pr), nil
}

// EditDescription replaces the text of a pull request, and nothing else.
func (c *Client) EditDescription(ctx context.Context, ref forge.Ref, body string) error {
	err := c.call(ctx, http.MethodPatch, pullPath(ref), map[string]string{"body": body}, nil)
	err = transport.Advise(err,
		"the token needs the scope write:repository, and its account must be the author or have write access",
		http.StatusForbidden)
	return transport.Wrap(err, "edit the description of %s", ref)
}
