package account

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sotto/forge/gitea"
	"sotto/forge/github"
)

// Configured returns the forges that the settings or the Actions job name. It
// leaves out github.com when that is only the default and has no token.
func Configured(s Settings) ([]Account, error) {
	all, j, err := accounts(s)
	if err != nil {
		return nil, err
	}
	if s.GiteaToken != "" && !slices.ContainsFunc(all, func(a Account) bool { return a.Kind == Gitea }) {
		return nil, usagef("SOTTO_GITEA_TOKEN is set, but not the server that it is for; set SOTTO_GITEA_URL")
	}
	return slices.DeleteFunc(all, func(a Account) bool {
		return a.Kind == GitHub && s.GitHubURL == "" && !a.HasToken && a.URL != j.url
	}), nil
}

// A server is a forge's address with the credentials that were meant for it.
type server struct {
	kind, url, token string
	app              bool
}

// accounts returns every forge that sotto may connect to, and the job, if any.
func accounts(s Settings) ([]Account, job, error) {
	j, err := findJob(s)
	if err != nil {
		return nil, j, err
	}
	servers, err := listServers(s, j)
	if err != nil {
		return nil, j, err
	}
	all := make([]Account, len(servers))
	for i, srv := range servers {
		if all[i], err = srv.account(s, j); err != nil {
			return nil, j, err
		}
	}
	return all, j, nil
}

// listServers pairs credentials with addresses. In a job, credentials that
// were given without an address are for the job's server, if it is their kind.
func listServers(s Settings, j job) ([]server, error) {
	var servers []server
	add := func(srv server) {
		if srv.url != "" && !slices.ContainsFunc(servers, func(o server) bool {
			return o.kind == srv.kind && o.url == srv.url
		}) {
			servers = append(servers, srv)
		}
	}
	giteaURL, err := home(Gitea, "SOTTO_GITEA_URL", cmp.Or(s.GiteaURL, j.urlOf(Gitea)))
	if err != nil {
		return nil, err
	}
	githubURL, err := home(GitHub, "SOTTO_GITHUB_URL", cmp.Or(s.GitHubURL, j.urlOf(GitHub), publicGitHub))
	if err != nil {
		return nil, err
	}
	githubToken := strings.TrimSpace(s.GitHubToken)
	if !j.running {
		githubToken = cmp.Or(githubToken, s.env("GITHUB_TOKEN"))
	}
	add(server{kind: Gitea, url: giteaURL, token: strings.TrimSpace(s.GiteaToken)})
	add(server{kind: GitHub, url: githubURL, token: githubToken, app: s.GitHubAppID != 0 || s.GitHubAppKey != ""})
	add(server{kind: j.kind, url: j.url})
	if s.GitHubURL == "" {
		add(server{kind: GitHub, url: publicGitHub})
	}
	return servers, nil
}

const publicGitHub = "https://github.com"

// home returns an address as its adapter spells it, or "" for "".
func home(kind, setting, raw string) (string, error) {
	if raw == "" {
		return "", nil
	}
	var client interface{ URL() string }
	var err error
	if kind == Gitea {
		client, err = gitea.New(gitea.Config{URL: raw})
	} else {
		client, err = github.New(github.Config{URL: raw})
	}
	if err != nil {
		return "", usagef("%s: %w", setting, err)
	}
	return client.URL(), nil
}

func (srv server) account(s Settings, j job) (Account, error) {
	token := srv.token
	switch {
	case j.runsOn(srv.kind, srv.url):
		token = cmp.Or(token, j.token)
	case token == j.token:
		token = "" // Whichever setting carries it, the job's token stays on the job's server.
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Account{}, usagef("the token for %s holds a space or an unusual character; give the token alone, on one line",
			srv.url)
	}
	account := Account{
		Kind: srv.kind, URL: srv.url, HasToken: token != "" ||
			srv.app, botLogin: strings.TrimPrefix(strings.TrimSpace(s.BotLogin), "@"),
	}
	jobToken := !srv.app && j.issued(token)
	if jobToken {
		account.botLogin = cmp.Or(account.botLogin, j.login())
	}
	var err error
	if srv.kind == Gitea {
		account.Client, err = gitea.New(gitea.Config{
			URL: srv.url, Token: token, JobToken: jobToken, Login: account.botLogin, HTTPClient: s.HTTPClient,
		})
	} else {
		config := github.Config{URL: srv.url, Token: token, JobToken: jobToken, HTTPClient: s.HTTPClient}
		if srv.app {
			config.AppID, config.AppKey = s.GitHubAppID, s.GitHubAppKey
		}
		account.Client, err = github.New(config)
	}
	if err != nil {
		return Account{}, settingsError{err}
	}
	return account, nil
}

func (s Settings) env(name string) string {
	if s.Getenv == nil {
		return ""
	}
	return strings.TrimSpace(s.Getenv(name))
}

func usagef(format string, args ...any) error { return settingsError{fmt.Errorf(format, args...)} }
