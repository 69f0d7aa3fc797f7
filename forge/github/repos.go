package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"sotto/forge"
	"sotto/forge/internal/transport"
)

// Repositories returns those that the account owns, or is a member or a
// collaborator of, or that the App is installed on, without the archived ones.
func (c *Client) Repositories(ctx context.Context) ([]forge.Ref, error) {
	rows, err := c.repositories(ctx)
	var refs []forge.Ref
	for _, row := range rows {
		if !row.GetArchived() && !row.GetDisabled() {
			refs = append(refs, forge.Ref{Owner: row.GetOwner().GetLogin(), Repo: row.GetName()})
		}
	}
	return refs, transport.Wrap(err, "list the account's repositories on %s", c.web)
}

func (c *Client) repositories(ctx context.Context) ([]*gh.Repository, error) {
	if c.app != nil {
		return c.app.repositories(ctx)
	}
	rows, err := list(func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		return c.rest.Repositories.ListByAuthenticatedUser(ctx,
			&gh.RepositoryListByAuthenticatedUserOptions{ListOptions: page})
	})
	if isInstallationToken(err) {
		return installedRepositories(ctx, c.rest)
	}
	return rows, err
}

// installedRepositories lists the repositories of an installation's token.
func installedRepositories(ctx context.Context, rest *gh.Client) ([]*gh.Repository, error) {
	return list(func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		found, resp, err := rest.Apps.ListRepos(ctx, &page)
		if err != nil || found == nil {
			return nil, resp, err
		}
		return found.Repositories, resp, nil
	})
}

// CanWrite reports whether an account may push to a repository.
func (c *Client) CanWrite(ctx context.Context, ref forge.Ref, login string) (bool, error) {
	if strings.Trim(login, ".") == "" {
		return false, nil
	}
	rest := c.restFor(ref)
	level, _, err := rest.Repositories.GetPermissionLevel(ctx, ref.Owner, ref.Repo, url.PathEscape(login))
	if errors.Is(err, forge.ErrNotFound) {
		err = checkVisible(ctx, rest, ref) // If the repository is there, the account is not.
	}
	err = transport.Advise(err, "it needs the permission Metadata: read, and a person's token needs write access",
		http.StatusForbidden)
	canWrite := level.GetPermission() == "admin" || level.GetPermission() == "write"
	return canWrite, transport.Wrap(err, "find whether %.100q can write to %s/%s", login, ref.Owner, ref.Repo)
}

// checkVisible returns nil if the token can see a repository or an organisation.
func checkVisible(ctx context.Context, rest *gh.Client, scope forge.Ref) (err error) {
	if scope.Repo == "" {
		_, _, err = rest.Organizations.Get(ctx, scope.Owner)
	} else {
		_, _, err = rest.Repositories.Get(ctx, scope.Owner, scope.Repo)
	}
	return err
}

// advisePermission adds the permission that a failed call needs to its error. GitHub answers 404 to a
// person who lacks one, which becomes forge.ErrDenied if they can see the scope.
func advisePermission(ctx context.Context, rest *gh.Client, scope forge.Ref, err error, needs string) error {
	if transport.HasStatus(err, http.StatusNotFound) && checkVisible(ctx, rest, scope) == nil {
		return fmt.Errorf("%w (HTTP 404); %s", forge.ErrDenied, needs)
	}
	return transport.Advise(err, needs, http.StatusForbidden)
}
