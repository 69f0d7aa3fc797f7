package github

import (
	"fmt"
	"net/http"
	"strings"

	"sotto/forge"
	"sotto/forge/internal/webhook"
)

// ParseEvent reads a webhook delivery, as JSON or as a form. It returns
// forge.ErrSignature, and parses nothing, unless the delivery is signed with
// secret. Gitea sends GitHub's headers too, so rule it out first.
func ParseEvent(header http.Header, body []byte, secret string) (forge.Event, error) {
	name := header.Get("X-GitHub-Event")
	if name == "" {
		return forge.Event{}, fmt.Errorf("%w: there is no X-GitHub-Event header", forge.ErrSignature)
	}
	if err := webhook.Verify(body, strings.TrimPrefix(header.Get("X-Hub-Signature-256"), "sha256="), secret); err != nil {
		return forge.Event{}, err
	}
	return webhook.Parse(name, webhook.Unwrap(body), classify)
}

func classify(name string, p *webhook.Payload) forge.EventKind {
	switch name {
	case "pull_request.opened", "pull_request.reopened", "pull_request.closed", "pull_request.synchronize":
		return forge.EventChanged
	case "pull_request.labeled", "pull_request.unlabeled", "pull_request.ready_for_review",
		"pull_request.converted_to_draft":
		return forge.EventEdited
	case "pull_request.edited":
		if p.Changes.Title != nil || p.Changes.Base != nil {
			return forge.EventEdited
		}
	case "pull_request.review_requested":
		if p.Reviewer.Login != "" { // Otherwise a team was asked.
			return forge.EventReviewRequested
		}
	case "issue_comment.created":
		if p.Issue.PullRequest != nil {
			return forge.EventComment
		}
	case "pull_request_review_comment.created":
		return forge.EventComment
	case "pull_request_review.submitted":
		return forge.EventReview
	case "pull_request_review_thread.resolved", "pull_request_review_thread.unresolved":
		return forge.EventThread
	case "ping":
		return forge.EventTest
	}
	return forge.EventOther
}
