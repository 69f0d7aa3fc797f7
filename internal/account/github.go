package account

import (
	"regexp"

	"sotto/forge/github"
	"sotto/internal/config"
)

// GitHub is the driver for github.com and GitHub Enterprise Server.
var GitHub = &Driver{
	Kind: "github",
	Name: "GitHub",

	publicURL: "https://github.com",
	credentials: func(s config.Settings) credentials {
		return credentials{url: s.GitHubURL, token: s.GitHubToken, appID: int64(s.GitHubAppID), appKey: s.GitHubAppKey}
	},
	tokenVariable: "GITHUB_TOKEN",
	findJob: func(env environment, _ func(string) bool) (job, bool) {
		return actionsJob(env, env.get("GITHUB_TOKEN"), "github-actions[bot]")
	},
	newClient: func(c clientConfig) (adapter, error) {
		return github.New(github.Config{
			URL: c.url, Token: c.token, JobToken: c.jobToken, AppID: c.appID, AppKey: c.appKey, HTTPClient: c.httpClient,
		})
	},
	appSuffix: "[bot]",

	eventHeaders: []string{"X-GitHub-Event"},
	parseEvent:   github.ParseEvent,

	pullAddress:        flatPullAddress,
	unknownPullAddress: regexp.MustCompile(`^(.*?)(?:/api/v3/repos/[^/]+/[^/]+/pulls?|/[^/]+/[^/]+/pull)/\d+`),
	parseScope: flatLayout{
		ownerPrefixes: []string{"api/v3/orgs", "orgs", "organizations"},
		repoPrefixes:  []string{"api/v3/repos", "repos"},
	}.parseScope,
	pullPath:  "/pull/",
	issuePath: "/issues/",
	diffPath:  "/files",
	headRef:   "refs/pull/%d/head",
}
