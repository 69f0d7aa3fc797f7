package github

import (
	"context"
	"errors"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v62/github"

	"sotto/forge"
	"sotto/forge/internal/address"
	"sotto/forge/internal/transport"
	"sotto/forge/internal/webhook"
)

// PutHook leaves one active hook for the URL on a repository, or on an
// organisation if scope has no Repo, and says whether there was one before.
// GitHub sends a forge.EventTest to a new hook by itself.
func (c *Client) PutHook(ctx context.Context, scope forge.Ref, hook forge.Hook) (id int64, existed bool, err error) {
	if err := webhook.Check(hook); err != nil {
		return 0, false, err
	}
	rest := c.restFor(scope)
	all, err := list(func(page gh.ListOptions) ([]*gh.Hook, *gh.Response, error) {
		if scope.Repo == "" {
			return rest.Organizations.ListHooks(ctx, scope.Owner, &page)
		}
		return rest.Repositories.ListHooks(ctx, scope.Owner, scope.Repo, &page)
	})
	if err != nil {
		err = advisePermission(ctx, rest, scope, err, hookPermission(scope))
		return 0, false, hookError(err, "list the webhooks of", scope)
	}
	old := slices.DeleteFunc(all, func(row *gh.Hook) bool { return row.GetConfig().GetURL() != hook.URL })
	want := &gh.Hook{
		Active: gh.Bool(true),
		Events: []string{
			"pull_request", "issue_comment", "pull_request_review", "pull_request_review_comment", "pull_request_review_thread",
		},
		Config: &gh.HookConfig{URL: &hook.URL, ContentType: gh.String("json"), Secret: &hook.Secret},
	}
	if len(old) > 0 {
		want.ID, want.Config.InsecureSSL = old[0].ID, old[0].Config.InsecureSSL
		// These go first: GitHub refuses two hooks for one URL and event.
		for _, row := range old[1:] {
			if err := c.DeleteHook(ctx, scope, row.GetID()); err != nil && !errors.Is(err, forge.ErrNotFound) {
				return 0, true, err
			}
		}
	}
	saved, err := saveHook(ctx, rest, scope, want)
	return saved.GetID(), len(old) > 0, hookError(err, "set up the webhook of", scope)
}

// saveHook edits a hook that has an ID, and creates one that has none.
func saveHook(ctx context.Context, rest *gh.Client, scope forge.Ref, hook *gh.Hook) (saved *gh.Hook, err error) {
	id := hook.GetID()
	hook.ID = nil
	switch {
	case scope.Repo == "" && id == 0:
		saved, _, err = rest.Organizations.CreateHook(ctx, scope.Owner, hook)
	case scope.Repo == "":
		saved, _, err = rest.Organizations.EditHook(ctx, scope.Owner, id, hook)
	case id == 0:
		saved, _, err = rest.Repositories.CreateHook(ctx, scope.Owner, scope.Repo, hook)
	default:
		saved, _, err = rest.Repositories.EditHook(ctx, scope.Owner, scope.Repo, id, hook)
	}
	return saved, err
}

// TestHook asks GitHub to send a forge.EventTest, which follows within seconds.
func (c *Client) TestHook(ctx context.Context, scope forge.Ref, id int64) error {
	var err error
	if scope.Repo == "" {
		_, err = c.restFor(scope).Organizations.PingHook(ctx, scope.Owner, id)
	} else {
		_, err = c.restFor(scope).Repositories.PingHook(ctx, scope.Owner, scope.Repo, id)
	}
	return hookError(err, "test the webhook of", scope)
}

// DeleteHook removes a hook.
func (c *Client) DeleteHook(ctx context.Context, scope forge.Ref, id int64) error {
	var err error
	if scope.Repo == "" {
		_, err = c.restFor(scope).Organizations.DeleteHook(ctx, scope.Owner, id)
	} else {
		_, err = c.restFor(scope).Repositories.DeleteHook(ctx, scope.Owner, scope.Repo, id)
	}
	return hookError(err, "delete a webhook of", scope)
}

func hookPermission(scope forge.Ref) string {
	if scope.Repo == "" {
		return "an organisation's webhooks need the token of an admin (an owner), with the permission Webhooks: write or " +
			"the classic scope admin:org_hook"
	}
	return "webhooks need the token of an admin of the repository, with the permission Webhooks: write or the classic " +
		"scope admin:repo_hook"
}

func hookError(err error, action string, scope forge.Ref) error {
	advice := "check the address; " + hookPermission(scope)
	err = transport.Advise(err, advice, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound)
	return transport.Wrap(err, "%s %s", action, address.FullName(scope))
}
