// Package account turns the operator's settings and the address of a pull
// request into a client. It alone decides which token goes to which server,
// and it never connects.
package account

import (
	"context"
	"errors"
	"net/http"
	"time"

	"sotto/forge"
)

// ErrSettings is wrapped by errors in the user's usage or settings.
var ErrSettings = errors.New("bad usage or settings")

// The kinds of forge.
const (
	Gitea  = "gitea"
	GitHub = "github"
)

// A Client is all that an adapter can do.
type Client interface {
	Features() forge.Features
	Login(ctx context.Context) (string, error)
	PullRequest(ctx context.Context, ref forge.Ref) (forge.PullRequest, error)
	Issue(ctx context.Context, ref forge.Ref) (forge.Issue, error)
	Remote(ctx context.Context, ref forge.Ref) (forge.Remote, error)
	FailedChecks(ctx context.Context, ref forge.Ref, sha string) ([]forge.Check, error)

	Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CreateComment(ctx context.Context, ref forge.Ref, body string) (forge.Comment, error)
	EditComment(ctx context.Context, ref forge.Ref, id int64, body string) error
	DeleteComment(ctx context.Context, ref forge.Ref, id int64) error

	InlineComments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CreateReview(ctx context.Context, ref forge.Ref, review forge.Review) (int64, error)
	EditInlineComment(ctx context.Context, ref forge.Ref, id int64, body string) error
	DeleteInlineComment(ctx context.Context, ref forge.Ref, id int64) error
	DeleteReview(ctx context.Context, ref forge.Ref, id int64) error

	React(ctx context.Context, ref forge.Ref, to forge.Comment, reaction string) error
	Reactions(ctx context.Context, ref forge.Ref, to forge.Comment) ([]forge.Reaction, error)
	Reply(ctx context.Context, ref forge.Ref, head string, to forge.Comment, body string) error
	ThreadResolvers(ctx context.Context, ref forge.Ref) (map[int64]string, error)
	ResolveThread(ctx context.Context, ref forge.Ref, thread int64) error

	SetStatus(ctx context.Context, ref forge.Ref, sha string, status forge.Status) error
	RequestChanges(ctx context.Context, ref forge.Ref, head, body string) error
	ChangeRequests(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CanLiftChangeRequest(ctx context.Context, pr forge.PullRequest, login string) (bool, error)
	LiftChangeRequest(ctx context.Context, ref forge.Ref, id int64, why string) error

	CreateDraft(ctx context.Context, repo forge.Ref, d forge.Draft) (forge.PullRequest, error)
	EditDescription(ctx context.Context, ref forge.Ref, body string) error

	HasMergedBy(ctx context.Context, ref forge.Ref, author string) (bool, error)
	CanWrite(ctx context.Context, ref forge.Ref, login string) (bool, error)
	Repositories(ctx context.Context) ([]forge.Ref, error)
	OpenPullRequests(ctx context.Context, repo forge.Ref, since time.Time) ([]forge.PullRequest, error)
	MergedPullRequests(ctx context.Context, repo forge.Ref, since time.Time, limit int) ([]forge.PullRequest, error)

	PutHook(ctx context.Context, scope forge.Ref, hook forge.Hook) (id int64, existed bool, err error)
	TestHook(ctx context.Context, scope forge.Ref, id int64) error
	DeleteHook(ctx context.Context, scope forge.Ref, id int64) error
}

// Settings are the operator's choices that concern forges.
type Settings struct {
	GiteaURL, GiteaToken string
	// GitHubToken is SOTTO_GITHUB_TOKEN alone. GITHUB_TOKEN is read through
	// Getenv, because inside a job it belongs to the job's server.
	GitHubURL, GitHubToken string
	GitHubAppID            int64
	// GitHubAppKey is in PEM form.
	GitHubAppKey string
	// BotLogin names the account of a token that cannot name it.
	BotLogin string
	// HTTPClient carries the private certificate authority. It may be nil.
	HTTPClient *http.Client
	// Getenv reads the environment. Nil stands for an empty one.
	Getenv func(string) string
}

// A Target is a pull request and the way to reach it.
type Target struct {
	// Kind is Gitea or GitHub.
	Kind   string
	Client Client
	Ref    forge.Ref
	// BotLogin is the setting, else the known account of an Actions job's
	// token, else empty.
	BotLogin string
	// HasToken is false if the client is anonymous, and so cannot post.
	HasToken bool
}

// An Account is a forge that sotto may connect to.
type Account struct {
	// Kind is Gitea or GitHub, and URL is its home page.
	Kind, URL string
	Client    Client
	// HasToken is true if there is a token or an App's key.
	HasToken bool

	botLogin string
}

// Target returns the way to a pull request on this forge.
func (a Account) Target(ref forge.Ref) Target {
	return Target{Kind: a.Kind, Client: a.Client, Ref: ref, BotLogin: a.botLogin, HasToken: a.HasToken}
}

// settingsError is an ErrSettings that reads as its own message.
type settingsError struct{ error }

func (e settingsError) Is(target error) bool { return target == ErrSettings }
