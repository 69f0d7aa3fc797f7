package github

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/golang-jwt/jwt/v4"
	gh "github.com/google/go-github/v62/github"

	"sotto/forge"
	"sotto/forge/internal/address"
	"sotto/forge/internal/transport"
)

// An app signs in as a GitHub App, and as its installation on each repository.
type app struct {
	api    *url.URL
	signer *ghinstallation.AppsTransport
	rest   *gh.Client // signed as the App itself

	mu        sync.Mutex
	installed map[string]*installation // by repository or organisation
}

type installation struct {
	tokens *ghinstallation.Transport
	worked atomic.Bool // a call has succeeded
}

func newApp(api *url.URL, next http.RoundTripper, id int64, key string) (*app, error) {
	if id <= 0 || key == "" {
		return nil, errors.New("a GitHub App needs both its numeric ID and its private key")
	}
	// A key kept in a variable often has its line ends written as \n.
	pem := strings.Trim(strings.ReplaceAll(key, `\n`, "\n"), "\ufeff \t\r\n")
	private, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(pem))
	if err != nil {
		return nil, errors.New(
			"the GitHub App's key is not an RSA private key in PEM form; use the contents of the .pem file that GitHub issued")
	}
	signer, err := ghinstallation.NewAppsTransportWithOptions(next, id, ghinstallation.WithSigner(appKey{id, private}))
	if err != nil {
		return nil, fmt.Errorf("sign in as GitHub App %d: %w", id, err)
	}
	signer.BaseURL = api.String()
	return &app{api: api, signer: signer, rest: restClient(api, signer), installed: map[string]*installation{}}, nil
}

// An appKey signs the App's own tokens. Those of ghinstallation last 90 seconds,
// which a wait for a rate limit can outlast.
type appKey struct {
	id      int64
	private *rsa.PrivateKey
}

// Sign dates a token a minute back, for a clock that runs fast, and gives it the
// ten minutes that GitHub allows.
func (k appKey) Sign(jwt.Claims) (string, error) {
	issued := time.Now().Add(-time.Minute)
	return jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: strconv.FormatInt(k.id, 10), IssuedAt: jwt.NewNumericDate(issued),
		ExpiresAt: jwt.NewNumericDate(issued.Add(10 * time.Minute)),
	}).SignedString(k.private)
}

func (a *app) login(ctx context.Context) (string, error) {
	self, _, err := a.rest.Apps.Get(ctx, "")
	if err != nil {
		return "", transport.Wrap(err, "sign in as GitHub App %d", a.signer.AppID())
	}
	return self.GetSlug() + "[bot]", nil
}

func cacheKey(ref forge.Ref) string { return strings.ToLower(address.FullName(ref)) }

func (a *app) installation(ctx context.Context, ref forge.Ref) (*installation, error) {
	name := cacheKey(ref)
	a.mu.Lock()
	known := a.installed[name]
	a.mu.Unlock()
	if known != nil {
		return known, nil
	}
	var found *gh.Installation
	var err error
	options := &gh.InstallationTokenOptions{}
	if ref.Repo == "" {
		found, _, err = a.rest.Apps.FindOrganizationInstallation(ctx, ref.Owner)
	} else {
		found, _, err = a.rest.Apps.FindRepositoryInstallation(ctx, ref.Owner, ref.Repo)
		// The token, which git is given too, opens this one repository.
		options.Repositories = []string{ref.Repo}
	}
	if err != nil {
		return nil, transport.Wrap(err, "find GitHub App %d on %s", a.signer.AppID(), name)
	}
	known = &installation{tokens: a.tokens(found.GetID(), options)}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.installed[name] = known
	return known, nil
}

func (a *app) tokens(id int64, options *gh.InstallationTokenOptions) *ghinstallation.Transport {
	// An installation writes to its signer, so each has a copy.
	signer := *a.signer
	tokens := ghinstallation.NewFromAppsTransport(&signer, id)
	tokens.InstallationTokenOptions = options
	return tokens
}

// withTokens calls use with a repository's tokens. If one is refused or cannot be had,
// it forgets the installation; and if that had worked before, it tries once
// more, since the App may have been installed anew.
func (a *app) withTokens(ctx context.Context, ref forge.Ref, use func(*ghinstallation.Transport) error) error {
	for first := true; ; first = false {
		installed, err := a.installation(ctx, ref)
		if err != nil {
			return err
		}
		err = use(installed.tokens)
		if err == nil {
			installed.worked.Store(true)
		}
		if !isTokenRejected(err) {
			return err
		}
		a.mu.Lock()
		if a.installed[cacheKey(ref)] == installed {
			delete(a.installed, cacheKey(ref))
		}
		a.mu.Unlock()
		if !first || !installed.worked.Load() {
			return err
		}
	}
}

// isTokenRejected reports whether an installation's token was not issued, or not accepted.
func isTokenRejected(err error) bool {
	var issuing *ghinstallation.HTTPError
	if errors.As(err, &issuing) {
		return errors.Is(err, forge.ErrDenied) || errors.Is(err, forge.ErrNotFound) || errors.Is(err, forge.ErrRefused)
	}
	return transport.HasStatus(err, http.StatusUnauthorized)
}

// installationTransport signs requests as the App's installation on a repository.
type installationTransport struct {
	app *app
	ref forge.Ref
}

func (t installationTransport) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	err = t.app.withTokens(req.Context(), t.ref, func(tokens *ghinstallation.Transport) (err error) {
		attempt := req.Clone(req.Context())
		if req.GetBody != nil {
			if attempt.Body, err = req.GetBody(); err != nil {
				return err
			}
		}
		resp, err = tokens.RoundTrip(attempt) //nolint:bodyclose // It is the caller's to close.
		return err
	})
	return resp, err
}

func (a *app) token(ctx context.Context, ref forge.Ref) (token string, err error) {
	err = a.withTokens(ctx, ref, func(tokens *ghinstallation.Transport) (err error) {
		token, err = tokens.Token(ctx)
		return transport.Wrap(err, "get a token for %s/%s", ref.Owner, ref.Repo)
	})
	return token, err
}

// repositories lists those of every installation that is not suspended.
func (a *app) repositories(ctx context.Context) ([]*gh.Repository, error) {
	installations, err := list(func(page gh.ListOptions) ([]*gh.Installation, *gh.Response, error) {
		return a.rest.Apps.ListInstallations(ctx, &page)
	})
	if err != nil {
		return nil, err
	}
	var all []*gh.Repository
	for _, found := range installations {
		if found.SuspendedAt != nil {
			continue
		}
		namesOnly := &gh.InstallationTokenOptions{Permissions: &gh.InstallationPermissions{Metadata: gh.String("read")}}
		rows, err := installedRepositories(ctx, restClient(a.api, a.tokens(found.GetID(), namesOnly)))
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}
