package account

import (
	"context"
	"time"

	"sotto/forge"
)

// A Client is all that an adapter below package forge must do, role by role. It is for handing on: code that calls a
// forge declares an interface of its own with the methods that it needs.
type Client interface {
	identity
	pullRequests
	repositories
	conversation
	reviews
	threads
	checks
	changeRequests
	drafts
	hooks
}

type identity interface {
	Features() forge.Features
	Login(ctx context.Context) (string, error)
}

type pullRequests interface {
	PullRequest(ctx context.Context, ref forge.Ref) (forge.PullRequest, error)
	OpenPullRequests(ctx context.Context, repo forge.Ref, since time.Time) ([]forge.PullRequest, error)
	MergedPullRequests(ctx context.Context, repo forge.Ref, since time.Time, limit int) ([]forge.PullRequest, error)
	HasMergedBy(ctx context.Context, ref forge.Ref, author string) (bool, error)
	Issue(ctx context.Context, ref forge.Ref) (forge.Issue, error)
}

type repositories interface {
	Repositories(ctx context.Context) ([]forge.Ref, error)
	Remote(ctx context.Context, ref forge.Ref) (forge.Remote, error)
	CanWrite(ctx context.Context, ref forge.Ref, login string) (bool, error)
}

type conversation interface {
	Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CreateComment(ctx context.Context, ref forge.Ref, body string) (forge.Comment, error)
	EditComment(ctx context.Context, ref forge.Ref, id int64, body string) error
	DeleteComment(ctx context.Context, ref forge.Ref, id int64) error
}

type reviews interface {
	InlineComments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	ReviewBodies(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CreateReview(ctx context.Context, ref forge.Ref, review forge.Review) (int64, error)
	EditInlineComment(ctx context.Context, ref forge.Ref, id int64, body string) error
	DeleteInlineComment(ctx context.Context, ref forge.Ref, id int64) error
	DeleteReview(ctx context.Context, ref forge.Ref, id int64) error
}

type threads interface {
	React(ctx context.Context, ref forge.Ref, to forge.Comment, reaction string) error
	Reactions(ctx context.Context, ref forge.Ref, to forge.Comment) ([]forge.Reaction, error)
	Reply(ctx context.Context, ref forge.Ref, head string, to forge.Comment, body string) error
	ThreadResolvers(ctx context.Context, ref forge.Ref) (map[int64]string, error)
	ResolveThread(ctx context.Context, ref forge.Ref, thread int64) error
}

type checks interface {
	FailedChecks(ctx context.Context, ref forge.Ref, sha string) ([]forge.Check, error)
	SetStatus(ctx context.Context, ref forge.Ref, sha string, status forge.Status) error
}

type changeRequests interface {
	RequestChanges(ctx context.Context, ref forge.Ref, head, body string) error
	ChangeRequests(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CanLiftChangeRequest(ctx context.Context, pr forge.PullRequest, login string) (bool, error)
	LiftChangeRequest(ctx context.Context, ref forge.Ref, id int64, why string) error
}

type drafts interface {
	CreateDraft(ctx context.Context, repo forge.Ref, d forge.Draft) (forge.PullRequest, error)
	EditDescription(ctx context.Context, ref forge.Ref, body string) error
}

type hooks interface {
	PutHook(ctx context.Context, scope forge.Ref, hook forge.Hook) (id int64, existed bool, err error)
	TestHook(ctx context.Context, scope forge.Ref, id int64) error
	DeleteHook(ctx context.Context, scope forge.Ref, id int64) error
}
