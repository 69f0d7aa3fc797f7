package gitea

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"sotto/forge"
	"sotto/forge/internal/transport"
)

func fullName(ref forge.Ref) string {
	return url.PathEscape(ref.Owner) + "/" + url.PathEscape(ref.Repo)
}

func pullPath(ref forge.Ref) string {
	return fmt.Sprintf("/repos/%s/pulls/%d", fullName(ref), ref.Number)
}

func issuePath(ref forge.Ref) string {
	return fmt.Sprintf("/repos/%s/issues/%d", fullName(ref), ref.Number)
}

func commentPath(ref forge.Ref, id int64) string {
	return fmt.Sprintf("/repos/%s/issues/comments/%d", fullName(ref), id)
}

func reviewPath(ref forge.Ref, id int64) string {
	return fmt.Sprintf("%s/reviews/%d", pullPath(ref), id)
}

// call sends in as JSON and decodes the answer into out. Either may be nil.
func (c *Client) call(ctx context.Context, method, path string, in, out any) error {
	_, err := c.exchange(ctx, method, path, in, out)
	return err
}

// exchange is call, and also returns the answer's header.
func (c *Client) exchange(ctx context.Context, method, path string, in, out any) (http.Header, error) {
	var body io.Reader
	if in != nil {
		data, err := json.Marshal(in)
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(data)
	}
	req, err := http.NewRequestWithContext(ctx, method, c.URL()+apiPath+path, body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "sotto")
	if c.config.Token != "" {
		req.Header.Set("Authorization", "token "+c.config.Token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	data, err := io.ReadAll(resp.Body)
	if err == nil && out != nil {
		err = json.Unmarshal(data, out)
	}
	return resp.Header, err
}

// list reads a list to its end.
func list[T any](ctx context.Context, c *Client, path string, id func(T) int64) ([]T, error) {
	var all []T
	err := eachPage(ctx, c, path, id, func(rows []T) bool {
		all = append(all, rows...)
		return true
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// eachPage gives visit the new rows of each page of a list, until it returns false. Gitea's lists differ: some ignore
// paging, some come whole unless a page is named, and a page can be short because rows are hidden. So the list ends at
// its stated total, or at a page with nothing new.
func eachPage[T any](ctx context.Context, c *Client, path string, id func(T) int64, visit func([]T) bool) error {
	seen := map[int64]bool{}
	for page := 1; page <= transport.MaxPages; page++ {
		var rows, fresh []T
		header, err := c.exchange(ctx, http.MethodGet, pagePath(path, page), nil, &rows)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if !seen[id(row)] {
				seen[id(row)] = true
				fresh = append(fresh, row)
			}
		}
		total, err := strconv.Atoi(header.Get("X-Total-Count"))
		if len(fresh) == 0 || !visit(fresh) || err == nil && len(seen) >= total {
			return nil
		}
	}
	return transport.ErrEndlessList
}

// pagePath leaves the first page of a plain list unnamed, so that it may come whole. A search is always paged.
func pagePath(path string, page int) string {
	switch {
	case strings.Contains(path, "?"):
		return fmt.Sprintf("%s&limit=50&page=%d", path, page)
	case page > 1:
		return fmt.Sprintf("%s?limit=50&page=%d", path, page)
	}
	return path + "?limit=50"
}

var repeatablePosts = regexp.MustCompile(`/(?:statuses/[0-9a-f]{40,}|comments/\d+/(?:reactions|resolve))$`)

// repeatable reports whether it is harmless to send a POST twice.
func repeatable(req *http.Request) bool { return repeatablePosts.MatchString(req.URL.Path) }

func lacksScope(err error) bool {
	var e *transport.StatusError
	return errors.As(err, &e) && e.Status == http.StatusForbidden && strings.Contains(e.Message, "scope")
}

// advise says what to do about an answer that was not a success.
func (c *Client) advise(e *transport.StatusError) string {
	denied, missing := errors.Is(e, forge.ErrDenied), errors.Is(e, forge.ErrNotFound)
	switch {
	case !denied && !missing:
		return ""
	case c.config.Token == "" && missing:
		return "check the address; for a private repository, set SOTTO_GITEA_TOKEN"
	case c.config.Token == "":
		return "set SOTTO_GITEA_TOKEN"
	case missing:
		return "check the address, and that the token's account can read the repository"
	case e.Status == http.StatusLocked:
		return "the repository is archived, so it takes no comments"
	case c.config.JobToken:
		return "a job's token lasts for the job and is read-only for a pull request from a fork; give the job a " +
			"SOTTO_GITEA_TOKEN"
	case e.Status == http.StatusUnauthorized:
		return "the token is wrong or revoked; check SOTTO_GITEA_TOKEN"
	case lacksScope(e):
		return "make a token with the scopes write:repository, write:issue and read:user"
	}
	return "check that the token's account can comment here, and that the conversation is not locked"
}
