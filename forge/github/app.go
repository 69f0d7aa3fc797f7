package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"

	"sotto/forge"
	"sotto/forge/internal/transport"
)

// An app signs in as a GitHub App, and as its installation on each repository.
type app struct {
	api    *url.URL
	signer *ghinstallation.AppsTransport
	rest   *gh.Client // signed as the App itself

	mu        sync.Mutex
	installed map[string]installation // by repository
}

type installation struct {
	tokens *ghinstallation.Transport
	rest   *gh.Client
}

func newApp(api *url.URL, next http.RoundTripper, id int64, key string) (*app, error) {
	if id <= 0 || key == "" {
		return nil, errors.New("a GitHub App needs both its numeric ID and its private key")
	}
	// A key kept in a variable often has its line ends written as \n.
	pem := strings.Trim(strings.ReplaceAll(key, `\n`, "\n"), "\ufeff \t\r\n")
	signer, err := ghinstallation.NewAppsTransport(next, id, []byte(pem))
	if err != nil {
		return nil, errors.New("the GitHub App's key is not an RSA private key in PEM form; use the contents of the .pem file that GitHub issued")
	}
	signer.BaseURL = api.String()
	return &app{api: api, signer: signer, rest: restClient(api, signer), installed: map[string]installation{}}, nil
}

func (a *app) login(ctx context.Context) (string, error) {
	self, _, err := a.rest.Apps.Get(ctx, "")
	if err != nil {
		return "", transport.Wrap(err, "sign in as GitHub App %d", a.signer.AppID())
	}
	return self.GetSlug() + "[bot]", nil
}

func (a *app) installation(ctx context.Context, ref forge.Ref) (installation, error) {
	name := strings.ToLower(ref.Owner + "/" + ref.Repo)
	a.mu.Lock()
	known, ok := a.installed[name]
	a.mu.Unlock()
	if ok {
		return known, nil
	}
	found, _, err := a.rest.Apps.FindRepositoryInstallation(ctx, ref.Owner, ref.Repo)
	if err != nil {
		return installation{}, transport.Wrap(err, "find GitHub App %d on %s", a.signer.AppID(), name)
	}
	// An installation writes to its signer, so each has a copy.
	signer := *a.signer
	tokens := ghinstallation.NewFromAppsTransport(&signer, found.GetID())
	// The token, which git is given too, opens this one repository.
	tokens.InstallationTokenOptions = &gh.InstallationTokenOptions{Repositories: []string{ref.Repo}}
	known = installation{tokens: tokens, rest: restClient(a.api, tokens)}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.installed[name] = known
	return known, nil
}

func (a *app) token(ctx context.Context, ref forge.Ref) (string, error) {
	installed, err := a.installation(ctx, ref)
	if err != nil {
		return "", err
	}
	token, err := installed.tokens.Token(ctx)
	return token, transport.Wrap(err, "get a token for %s/%s", ref.Owner, ref.Repo)
}

// mintsToken reports whether a request asks for an installation token, which
// it is harmless to do twice.
func mintsToken(req *http.Request) bool { return strings.HasSuffix(req.URL.Path, "/access_tokens") }
