package github

import (
	"context"

	gh "github.com/google/go-github/v62/github"

	"sotto/forge"
	"sotto/forge/internal/reviews"
	"sotto/forge/internal/transport"
)

// Comments returns a pull request's conversation, oldest first.
func (c *Client) Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error) {
	rows, err := list(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		options := &gh.IssueListCommentsOptions{ListOptions: page}
		return c.restFor(ref).Issues.ListComments(ctx, ref.Owner, ref.Repo, ref.Number, options)
	})
	if err != nil {
		return nil, transport.Wrap(err, "list the comments on %s", ref)
	}
	comments := make([]forge.Comment, len(rows))
	for i, row := range rows {
		comments[i] = comment(row)
	}
	return reviews.OldestFirst(comments), nil
}

// CreateComment adds a comment to the conversation.
func (c *Client) CreateComment(ctx context.Context, ref forge.Ref, body string) (forge.Comment, error) {
	content := &gh.IssueComment{Body: &body}
	row, _, err := c.restFor(ref).Issues.CreateComment(ctx, ref.Owner, ref.Repo, ref.Number, content)
	return comment(row), transport.Wrap(err, "comment on %s", ref)
}

// EditComment replaces the body of a comment in the conversation.
func (c *Client) EditComment(ctx context.Context, ref forge.Ref, id int64, body string) error {
	_, _, err := c.restFor(ref).Issues.EditComment(ctx, ref.Owner, ref.Repo, id, &gh.IssueComment{Body: &body})
	return transport.Wrap(err, "edit comment %d on %s", id, ref)
}

// DeleteComment removes a comment from the conversation.
func (c *Client) DeleteComment(ctx context.Context, ref forge.Ref, id int64) error {
	_, err := c.restFor(ref).Issues.DeleteComment(ctx, ref.Owner, ref.Repo, id)
	return transport.Wrap(err, "delete comment %d on %s", id, ref)
}

// EditInlineComment replaces the body of a comment on the code.
func (c *Client) EditInlineComment(ctx context.Context, ref forge.Ref, id int64, body string) error {
	content := &gh.PullRequestComment{Body: &body}
	_, _, err := c.restFor(ref).PullRequests.EditComment(ctx, ref.Owner, ref.Repo, id, content)
	return transport.Wrap(err, "edit inline comment %d on %s", id, ref)
}

// DeleteInlineComment removes a comment on the code.
func (c *Client) DeleteInlineComment(ctx context.Context, ref forge.Ref, id int64) error {
	_, err := c.restFor(ref).PullRequests.DeleteComment(ctx, ref.Owner, ref.Repo, id)
	return transport.Wrap(err, "delete inline comment %d on %s", id, ref)
}

func comment(row *gh.IssueComment) forge.Comment {
	return forge.Comment{
		ID: row.GetID(), Author: row.GetUser().GetLogin(), Body: row.GetBody(), URL: row.GetHTMLURL(),
		Created: row.GetCreatedAt().UTC(), Bot: isBot(row.GetUser()),
	}
}

// list reads a list to its end. Only the page number is taken from a Link
// header, never its host.
func list[T any](read func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var all []T
	page := gh.ListOptions{Page: 1, PerPage: 100}
	for range transport.MaxPages {
		rows, resp, err := read(page)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
		if resp.NextPage <= page.Page {
			return all, nil
		}
		page.Page = resp.NextPage
	}
	return nil, transport.ErrEndlessList
}
