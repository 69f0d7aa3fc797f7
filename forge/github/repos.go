package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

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
	if notAPerson(err) {
		return installedOn(ctx, c.rest)
	}
	return rows, err
}

// installedOn lists the repositories of an installation's token.
func installedOn(ctx context.Context, rest *gh.Client) ([]*gh.Repository, error) {
	return list(func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		found, resp, err := rest.Apps.ListRepos(ctx, &page)
		if err != nil || found == nil {
			return nil, resp, err
		}
		return found.Repositories, resp, nil
	})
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
	rest, err := c.restFor(ctx, repo)
	if err != nil {
		return err
	}
	seen := map[int]bool{}
	_, err = list(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		options := &gh.PullRequestListOptions{State: state, Sort: "updated", Direction: "desc", ListOptions: page}
		rows, resp, err := rest.PullRequests.List(ctx, repo.Owner, repo.Repo, options)
		for _, row := range rows {
			repo.Number = row.GetNumber()
			fresh := !seen[repo.Number] && row.GetHead().GetSHA() != ""
			if row.GetUpdatedAt().Before(since.Truncate(time.Second)) || fresh && !visit(pullRequest(repo, row)) {
				return nil, &gh.Response{}, err // It names no next page.
			}
			seen[repo.Number] = true
		}
		return nil, resp, err
	})
	return transport.Wrap(err, "list the pull requests of %s/%s", repo.Owner, repo.Repo)
}

// CanWrite reports whether an account may push to a repository.
func (c *Client) CanWrite(ctx context.Context, ref forge.Ref, login string) (bool, error) {
	rest, err := c.restFor(ctx, ref)
	if err != nil || strings.Trim(login, ".") == "" {
		return false, err
	}
	level, _, err := rest.Repositories.GetPermissionLevel(ctx, ref.Owner, ref.Repo, url.PathEscape(login))
	if errors.Is(err, forge.ErrNotFound) {
		err = look(ctx, rest, ref) // If the repository is there, the account is not.
	}
	err = transport.Advise(err, "it needs the permission Metadata: read, and a person's token needs write access",
		http.StatusForbidden)
	return level.GetPermission() == "admin" || level.GetPermission() == "write",
		transport.Wrap(err, "find whether %.100q can write to %s/%s", login, ref.Owner, ref.Repo)
}

// look returns nil if the token can see a repository or an organisation.
func look(ctx context.Context, rest *gh.Client, scope forge.Ref) (err error) {
	if scope.Repo == "" {
		_, _, err = rest.Organizations.Get(ctx, scope.Owner)
	} else {
		_, _, err = rest.Repositories.Get(ctx, scope.Owner, scope.Repo)
	}
	return err
}

// needing names the right that a failed call needs. GitHub answers 404 to a
// person who lacks one, which becomes forge.ErrDenied if they can see the scope.
func needing(ctx context.Context, rest *gh.Client, scope forge.Ref, err error, needs string) error {
	if transport.HasStatus(err, http.StatusNotFound) && look(ctx, rest, scope) == nil {
		return fmt.Errorf("%w (HTTP 404); %s", forge.ErrDenied, needs)
	}
	return transport.Advise(err, needs, http.StatusForbidden)
}
