package account

import (
	"cmp"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A job is the Actions job that sotto runs in. Gitea's jobs imitate GitHub's,
// down to the names of the variables.
type job struct {
	running          bool
	kind, url, token string
}

func findJob(s Settings) (job, error) {
	serverURL := s.env("GITHUB_SERVER_URL")
	if !inActions(s) && serverURL == "" {
		return job{}, nil
	}
	j := job{running: true, kind: GitHub, token: s.env("GITHUB_TOKEN")}
	if onGitea(s, serverURL) {
		j.kind, j.token = Gitea, cmp.Or(s.env("GITEA_TOKEN"), j.token)
	}
	var err error
	j.url, err = home(j.kind, "GITHUB_SERVER_URL", serverURL)
	return j, err
}

func inActions(s Settings) bool {
	return s.env("GITHUB_ACTIONS") == "true" || s.env("GITEA_ACTIONS") == "true"
}

func onGitea(s Settings, serverURL string) bool {
	// A bad address is reported where it is used.
	configured, _ := home(Gitea, "", s.GiteaURL)
	current, _ := home(Gitea, "", serverURL)
	return s.env("GITEA_ACTIONS") == "true" || configured != "" && configured == current ||
		strings.HasSuffix(strings.TrimRight(s.env("GITHUB_API_URL"), "/"), "/api/v1")
}

func (j job) runsOn(kind, url string) bool { return j.kind == kind && j.url == url }

func (j job) urlOf(kind string) string {
	if j.kind != kind {
		return ""
	}
	return j.url
}

// personalToken matches GitHub's tokens for people, which a workflow may put
// in GITHUB_TOKEN in place of the job's own.
var personalToken = regexp.MustCompile(`^(gh[pou]|github_pat)_`)

// issued reports whether token is the one that the forge made for this job.
func (j job) issued(token string) bool {
	return token != "" && token == j.token && !personalToken.MatchString(token)
}

func (j job) login() string {
	if j.kind == Gitea {
		return "gitea-actions"
	}
	return "github-actions[bot]"
}

// FromActions finds the pull request that started this GitHub or Gitea Actions
// job. It returns false outside a job, and an error in a job that no pull
// request started.
func FromActions(s Settings) (Target, bool, error) {
	if !inActions(s) {
		return Target{}, false, nil
	}
	all, j, err := accounts(s)
	if err != nil {
		return Target{}, true, err
	}
	at := slices.IndexFunc(all, func(a Account) bool { return j.runsOn(a.Kind, a.URL) })
	if at < 0 {
		return Target{}, true, usagef(
			"this job does not set GITHUB_SERVER_URL; pass it on to sotto, or give the pull request's URL")
	}
	e, err := readEvent(s.env("GITHUB_EVENT_PATH"))
	if err != nil {
		return Target{}, true, err
	}
	if e.number() == 0 {
		return Target{}, true, usagef(
			"this job's event (%s) is not about a pull request; run it on pull_request, or give the pull request's URL",
			cmp.Or(s.env("GITHUB_EVENT_NAME"), "unnamed"))
	}
	ref, ok := parseRef(cmp.Or(s.env("GITHUB_REPOSITORY"), e.Repository.FullName) + "/pull/" + strconv.Itoa(e.number()))
	if !ok {
		return Target{}, true, usagef("GITHUB_REPOSITORY is not of the form owner/name; give the pull request's URL")
	}
	return all[at].Target(ref), true, nil
}

// An event is the little that both forges' payloads have in common.
type event struct {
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

// number returns the pull request's number, or 0 if the event has none.
func (e event) number() int {
	if e.Issue.PullRequest != nil {
		return e.Issue.Number
	}
	return e.PullRequest.Number
}

func readEvent(path string) (event, error) {
	var e event
	if path == "" {
		return e, usagef("this job does not set GITHUB_EVENT_PATH; pass it on to sotto, or give the pull request's URL")
	}
	data, err := os.ReadFile(path) //nolint:gosec // The runner names this file.
	if err == nil {
		err = json.Unmarshal(data, &e)
	}
	if err != nil {
		return e, usagef("read the job's event from GITHUB_EVENT_PATH: %w; give the pull request's URL instead", err)
	}
	return e, nil
}
