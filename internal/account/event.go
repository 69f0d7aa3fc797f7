package account

import (
	"fmt"
	"net/http"

	"sotto/forge"
	"sotto/forge/gitea"
	"sotto/forge/github"
)

// ParseEvent reads a webhook delivery, and says which kind of forge sent it.
// Unless it has a forge's headers and is signed with secret, the error wraps
// forge.ErrSignature.
func ParseEvent(header http.Header, body []byte, secret string) (kind string, event forge.Event, err error) {
	switch {
	// Gitea and Forgejo send GitHub's headers too.
	case header.Get("X-Gitea-Event") != "", header.Get("X-Forgejo-Event") != "":
		event, err = gitea.ParseEvent(header, body, secret)
		return Gitea, event, err
	case header.Get("X-GitHub-Event") != "":
		event, err = github.ParseEvent(header, body, secret)
		return GitHub, event, err
	}
	return "", forge.Event{}, fmt.Errorf("%w: the request has neither Gitea's headers nor GitHub's", forge.ErrSignature)
}
