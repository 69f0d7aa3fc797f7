package forge_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"sotto/forge"
	"sotto/forge/github"
	"sotto/internal/account"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakegithub"
	"sotto/internal/testbed/forgebed"
)

func TestGitHubRefusesWhatIsOutsideTheDiff(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	pr := openEdit(bed)
	for cause, bad := range map[string]forge.Comment{
		"Line could not be resolved": on(20, "between the hunks"),
		"Path could not be resolved": {Path: "b.txt", Line: 1, Body: "untouched"},
		"same hunk":                  {Path: "a.txt", StartLine: 10, Line: 30, Body: "across hunks"},
		"too long":                   on(10, strings.Repeat("x", bed.Bot.Features().MaxBody+1)),
	} {
		_, err := bed.Bot.CreateReview(t.Context(), pr.Ref, reviewOf(pr, on(10, "fine"), bad))
		wantError(t, err, forge.ErrRefused, cause)
	}
	expect.Equal(t, "comments", inline(t, bed.Other, pr), nil)
}

func TestGitHubApp(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{TLS: true})
	ctx, pr := t.Context(), openEdit(bed)
	id, key := bed.GitHub.AddApp("sotto", bed.FullName())
	app := func(id int64, key string) *github.Client {
		client, err := github.New(github.Config{URL: bed.URL, AppID: id, AppKey: key, HTTPClient: bed.GitHub.HTTPClient()})
		expect.NoError(t, err)
		return client
	}
	for _, saved := range []string{
		key, strings.ReplaceAll(key, "\n", `\n`), strings.ReplaceAll(key, "\n", "\r\n"), "\ufeff" + key,
	} {
		login, err := app(id, saved).Login(ctx)
		expect.NoError(t, err)
		expect.Equal(t, "login", login, "sotto[bot]")
	}

	bed.GitHub.Inject(fakegithub.Fault{PathSuffix: "/access_tokens", Status: http.StatusBadGateway})
	reviewThrough(t, bed, app(id, key), pr, "sotto[bot]")
	mints := slices.DeleteFunc(bed.GitHub.Requests(), func(r fakegithub.Request) bool {
		return !strings.HasSuffix(r.Path, "/access_tokens")
	})
	expect.Equal(t, "requests for a token, of which one failed", len(mints), 2)

	bed.GitHub.Inject(fakegithub.Fault{
		PathSuffix: "/access_tokens", Status: http.StatusForbidden, Message: "This installation has been suspended",
	})
	_, err := app(id, key).PullRequest(ctx, pr.Ref)
	wantError(t, err, forge.ErrDenied, "suspended")
	_, err = app(id, key).PullRequest(ctx, forge.Ref{Owner: "maintainer", Repo: "other", Number: 1})
	wantError(t, err, forge.ErrNotFound, "App is installed")
	_, err = app(id+1, key).Login(ctx)
	wantError(t, err, forge.ErrDenied, "App's ID and private key")
	_, err = github.New(github.Config{AppID: id, AppKey: "app.pem"})
	wantError(t, err, nil, "contents of the .pem file")
	_, err = github.New(github.Config{AppKey: key})
	wantError(t, err, nil, "numeric ID")
}

func TestGitHubAppOutlivesItsInstallation(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	ctx, pr := t.Context(), openEdit(bed)
	id, key := bed.GitHub.AddApp("sotto", bed.FullName())
	app, err := github.New(github.Config{URL: bed.URL, AppID: id, AppKey: key})
	expect.NoError(t, err)
	for _, body := range []string{"before", "after"} {
		posted, err := app.CreateComment(ctx, pr.Ref, body)
		expect.NoError(t, err)
		expect.Equal(t, "body", posted.Body, body)
		bed.GitHub.ReinstallApp(id)
	}
	// The next installation is gone before it has given a token.
	bed.GitHub.Inject(fakegithub.Fault{PathSuffix: "/access_tokens", Before: func() { bed.GitHub.ReinstallApp(id) }})
	_, err = app.PullRequest(ctx, pr.Ref)
	wantError(t, err, forge.ErrNotFound, "App is installed")
	reviewThrough(t, bed, app, pr, "sotto[bot]")

	bed.Organisation()
	for _, client := range []account.Client{app, bed.Client(bed.GitHub.JobToken(bed.FullName(), true))} {
		repos, err := client.Repositories(ctx)
		expect.NoError(t, err)
		expect.Equal(t, "repositories", repos, []forge.Ref{repoOf(bed)})
	}
}

func TestGitHubReadOnlyJobToken(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	pr := openEdit(bed)
	client, err := github.New(github.Config{
		URL: bed.URL, Token: bed.GitHub.JobToken(bed.FullName(), true), JobToken: true,
	})
	expect.NoError(t, err)
	_, err = client.CreateReview(t.Context(), pr.Ref, reviewOf(pr, on(10, "here")))
	wantError(t, err, forge.ErrDenied, "pull_request_target")
}

func TestGitHubJobThatMayOnlyReadTheContents(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	ctx, pr := t.Context(), openEdit(bed)
	job, err := github.New(github.Config{URL: bed.URL, Token: bed.GitHub.JobToken(bed.FullName(), false), JobToken: true})
	expect.NoError(t, err)
	reviewThrough(t, bed, job, pr, "github-actions[bot]")
	wantError(t, job.ResolveThread(ctx, pr.Ref, inlineComments(t, bed, pr)[0].Thread), forge.ErrDenied, "Contents: write")
	_, err = job.CreateDraft(ctx, pr.Ref, forge.Draft{Head: "change-1", Base: "main", Title: "Fixes"})
	wantError(t, err, forge.ErrDenied, "allow Actions to create pull requests")
}

func TestGitHubLimitsADescription(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	pr, longest := openEdit(bed), strings.Repeat("é", bed.Other.Features().MaxBody)
	expect.NoError(t, bed.Other.EditDescription(t.Context(), pr.Ref, longest))
	wantError(t, bed.Other.EditDescription(t.Context(), pr.Ref, longest+"é"), forge.ErrRefused, "too long")
}

func TestGitHubSendsNothingInVain(t *testing.T) {
	server := fakegithub.New(t, fakegithub.Options{})
	client, err := github.New(github.Config{URL: server.URL})
	expect.NoError(t, err)
	for _, ref := range []forge.Ref{
		{Repo: "r"}, {Owner: "..", Repo: "user"}, {Owner: "o", Repo: "r/hooks?"}, {Owner: "o", Repo: "r#"},
	} {
		_, err := client.PullRequest(t.Context(), ref)
		wantError(t, err, forge.ErrNotFound, "no repository is named")
		_, err = client.Remote(t.Context(), ref)
		wantError(t, err, forge.ErrNotFound, "no repository is named")
	}
	can, err := client.CanLiftChangeRequest(t.Context(),
		forge.PullRequest{Ref: forge.Ref{Owner: "o", Repo: "r", Number: 7}}, "bot")
	expect.NoError(t, err)
	expect.Equal(t, "can lift without a token", can, false)
	expect.Equal(t, "requests", len(server.Requests()), 0)
}

func TestGitHubAppTokenAllowsForAFastClockAndAWait(t *testing.T) {
	server := fakegithub.New(t, fakegithub.Options{})
	id, key := server.AddApp("sotto")
	app, err := github.New(github.Config{URL: server.URL, AppID: id, AppKey: key})
	expect.NoError(t, err)
	_, err = app.Login(t.Context())
	expect.NoError(t, err)
	var claims jwt.RegisteredClaims
	_, _, err = jwt.NewParser().ParseUnverified(strings.TrimPrefix(server.Requests()[0].Authorization, "Bearer "), &claims)
	expect.NoError(t, err)
	expect.Equal(t, "dated a minute back", time.Since(claims.IssuedAt.Time) >= time.Minute, true)
	expect.Equal(t, "lifetime", claims.ExpiresAt.Sub(claims.IssuedAt.Time), 10*time.Minute)
}

func TestGitHubRateLimits(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	pr := openEdit(bed)
	bed.GitHub.Inject(fakegithub.PrimaryLimit(http.StatusForbidden, time.Hour))
	_, err := bed.Bot.CreateComment(t.Context(), pr.Ref, "never")
	wantError(t, err, forge.ErrRateLimited, "try again in")

	bed.GitHub.Inject(fakegithub.SecondaryLimit(http.StatusTooManyRequests, 0))
	posted, err := bed.Bot.CreateComment(t.Context(), pr.Ref, "after a pause")
	expect.NoError(t, err)
	comments, err := bed.Other.Comments(t.Context(), pr.Ref)
	expect.NoError(t, err)
	expect.Equal(t, "conversation", comments, []forge.Comment{posted})
}
