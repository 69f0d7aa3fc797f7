package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"code.gitea.io/gitea/modules/structs"

	"sotto/forge"
	"sotto/forge/internal/address"
	"sotto/forge/internal/transport"
	"sotto/forge/internal/webhook"
)

// PutHook leaves one active hook for the URL on a repository, or on an
// organisation if scope has no Repo, and says whether there was one before.
// An edit cannot change a secret, so the hook is made anew and has a new ID; an
// old one's Authorization header is kept. A repository's hook also sends pushes,
// without which Gitea would send it no test.
func (c *Client) PutHook(ctx context.Context, scope forge.Ref, hook forge.Hook) (id int64, existed bool, err error) {
	if err := webhook.Check(hook); err != nil {
		return 0, false, err
	}
	all, err := list(ctx, c, hooksPath(scope), func(row structs.Hook) int64 { return row.ID })
	if err != nil {
		return 0, false, hookError(err, "list the webhooks of", scope)
	}
	old := slices.DeleteFunc(all, func(row structs.Hook) bool { return row.Config["url"] != hook.URL })
	options := structs.CreateHookOption{
		Type: "gitea", Active: true,
		Events: []string{"pull_request"}, // This includes comments and reviews.
		Config: structs.CreateHookOptionConfig{"url": hook.URL, "content_type": "json", "secret": hook.Secret},
	}
	if scope.Repo != "" {
		options.Events = append(options.Events, "push")
	}
	for _, row := range old {
		options.AuthorizationHeader = cmp.Or(options.AuthorizationHeader, row.AuthorizationHeader)
	}
	var created structs.Hook
	if err := c.call(ctx, http.MethodPost, hooksPath(scope), options, &created); err != nil {
		return 0, len(old) > 0, hookError(err, "add a webhook to", scope)
	}
	for _, row := range old {
		if err := c.DeleteHook(ctx, scope, row.ID); err != nil && !errors.Is(err, forge.ErrNotFound) {
			return created.ID, true, err
		}
	}
	return created.ID, len(old) > 0, nil
}

// TestHook asks Gitea to send a forge.EventTest, which follows within seconds.
// It returns errors.ErrUnsupported for an organisation, and for an empty
// repository, where Gitea would report success and send nothing.
func (c *Client) TestHook(ctx context.Context, scope forge.Ref, id int64) error {
	if scope.Repo == "" {
		return fmt.Errorf("test the webhook of %s: Gitea cannot test an organisation's: %w", scope.Owner,
			errors.ErrUnsupported)
	}
	var repo repository
	err := c.call(ctx, http.MethodGet, "/repos/"+fullName(scope), nil, &repo)
	switch {
	case err == nil && repo.Empty:
		err = fmt.Errorf("there is no test for an empty repository: %w", errors.ErrUnsupported)
	case err == nil:
		err = c.call(ctx, http.MethodPost, fmt.Sprintf("%s/%d/tests", hooksPath(scope), id), nil, nil)
	}
	return hookError(err, "test the webhook of", scope)
}

// DeleteHook removes a hook.
func (c *Client) DeleteHook(ctx context.Context, scope forge.Ref, id int64) error {
	err := c.call(ctx, http.MethodDelete, fmt.Sprintf("%s/%d", hooksPath(scope), id), nil, nil)
	return hookError(err, "delete a webhook of", scope)
}

func hooksPath(scope forge.Ref) string {
	if scope.Repo == "" {
		return "/orgs/" + url.PathEscape(scope.Owner) + "/hooks"
	}
	return "/repos/" + fullName(scope) + "/hooks"
}

func hookError(err error, action string, scope forge.Ref) error {
	advice := "check the address; webhooks need the token of an admin of the repository, with the scope write:repository"
	if scope.Repo == "" {
		advice = "check that this is an organisation; its webhooks need the token of an admin (an owner), with the scope " +
			"write:organization"
	}
	err = transport.Advise(err, advice, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound)
	return transport.Wrap(err, "%s %s", action, address.FullName(scope))
}
