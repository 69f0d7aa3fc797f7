package github

import (
	"errors"
	"net/http"

	"sotto/forge"
	"sotto/forge/internal/transport"
)

func (c *Client) anonymous() bool { return c.app == nil && c.config.Token == "" }

// advise says what to do about an answer that was not a success.
func (c *Client) advise(e *transport.StatusError) string {
	switch {
	case errors.Is(e, forge.ErrNotFound):
		return c.adviseMissing()
	case !errors.Is(e, forge.ErrDenied):
		return ""
	case c.anonymous():
		return "set SOTTO_GITHUB_TOKEN"
	case c.app != nil && e.Status == http.StatusUnauthorized:
		return "check the App's ID and private key, and this machine's clock"
	case c.app != nil:
		return "the App needs the permissions Pull requests: write, Contents: read and Issues: read"
	case e.Status == http.StatusUnauthorized:
		return "the token is wrong, expired or revoked; check SOTTO_GITHUB_TOKEN, or else GITHUB_TOKEN"
	case c.config.JobToken && e.Write:
		return "give the job `permissions: pull-requests: write`; for a fork or Dependabot, the token of a pull_request " +
			"job is read-only, so use pull_request_target"
	case c.config.JobToken:
		return "give the job the permissions `pull-requests: write`, `contents: read` and `issues: read`"
	}
	return "the token needs the permissions Pull requests: write, Contents: read and Issues: read, or the " +
		"classic scope repo"
}

func (c *Client) adviseMissing() string {
	switch {
	case c.anonymous():
		return "check the address; for a private repository, set SOTTO_GITHUB_TOKEN"
	case c.app != nil:
		return "check the address, and that the App is installed on the repository"
	}
	return "check the address, and that the token can read the repository"
}
