package account

import (
	"cmp"
	"encoding/json"
	"os"
	"regexp"

	"sotto/forge"
)

// personalToken matches GitHub's tokens for people, which a workflow may put in GITHUB_TOKEN in place of the job's own.
var personalToken = regexp.MustCompile(`^(gh[pou]|github_pat)_`)

// actionsJob reads the environment of GitHub Actions, which Gitea Actions imitates down to the names of the variables.
func actionsJob(env environment, token, login string) (j job, found bool) {
	j = job{url: env.get("GITHUB_SERVER_URL"), urlVariable: "GITHUB_SERVER_URL", token: token}
	if !personalToken.MatchString(token) {
		j.login = login
	}
	if env.get("GITHUB_ACTIONS") == "true" || env.get("GITEA_ACTIONS") == "true" {
		j.pullRequest = func(d *Driver) (forge.Ref, error) { return actionsPullRequest(d, env) }
	}
	return j, j.pullRequest != nil || j.url != ""
}

// An actionsEvent is the part of a job's event that names a pull request.
type actionsEvent struct {
	PullRequest struct {
		Number int `json:"number"`
	} `json:"pull_request"`
	Issue struct {
		Number      int       `json:"number"`
		PullRequest *struct{} `json:"pull_request"`
	} `json:"issue"`
	Repository struct {
		FullName string `json:"full_name"`
	} `json:"repository"`
}

func actionsPullRequest(d *Driver, env environment) (forge.Ref, error) {
	path := env.get("GITHUB_EVENT_PATH")
	if path == "" {
		return forge.Ref{}, missingVariable("GITHUB_EVENT_PATH")
	}
	var event actionsEvent
	data, err := os.ReadFile(path) //nolint:gosec // The runner names this file.
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	if err != nil {
		return forge.Ref{}, SettingsErrorf(
			"read the job's event from GITHUB_EVENT_PATH: %w; give the pull request's URL instead", err)
	}
	ref, ok := d.parseRepository(cmp.Or(env.get("GITHUB_REPOSITORY"), event.Repository.FullName))
	ref.Number = event.PullRequest.Number
	if event.Issue.PullRequest != nil {
		ref.Number = event.Issue.Number
	}
	switch {
	case ref.Number < 1:
		return ref, SettingsErrorf(
			"this job's event (%s) is not about a pull request; run it on pull_request, or give the pull request's URL",
			cmp.Or(env.get("GITHUB_EVENT_NAME"), "unnamed"))
	case !ok:
		return ref, SettingsErrorf("GITHUB_REPOSITORY is not of the form owner/name; give the pull request's URL")
	}
	return ref, nil
}
