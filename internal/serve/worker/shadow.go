package worker

import (
	"context"
	"time"

	"sotto/forge"
	"sotto/internal/feedback/measure"
)

// A shadowClient is the forge in shadow mode: it reads from the real one, and discards every write. A job
// runs on it as on any other. It holds only a reader, so it cannot write, and a new method of client must be added
// here or to reader before the package compiles.
//
// Shadow mode also stops three things that do not pass through a client: learning (job.learn),
// the git push of a fix (job.fix), and model calls whose only result is a comment (job.withGuide).
type shadowClient struct{ reader }

// A reader is the part of a client that changes nothing.
type reader interface {
	measure.Forge
	Features() forge.Features
	PullRequest(context.Context, forge.Ref) (forge.PullRequest, error)
	OpenPullRequests(context.Context, forge.Ref, time.Time) ([]forge.PullRequest, error)
	HasMergedBy(context.Context, forge.Ref, string) (bool, error)
	Issue(context.Context, forge.Ref) (forge.Issue, error)
	FailedChecks(context.Context, forge.Ref, string) ([]forge.Check, error)
	ChangeRequests(context.Context, forge.Ref) ([]forge.Comment, error)
	ReviewBodies(context.Context, forge.Ref) ([]forge.Comment, error)
	CanLiftChangeRequest(context.Context, forge.PullRequest, string) (bool, error)
}

func (shadowClient) CreateComment(context.Context, forge.Ref, string) (forge.Comment, error) {
	return forge.Comment{}, nil
}

func (shadowClient) CreateReview(context.Context, forge.Ref, forge.Review) (int64, error) {
	return 0, nil
}

func (shadowClient) CreateDraft(context.Context, forge.Ref, forge.Draft) (forge.PullRequest, error) {
	return forge.PullRequest{}, nil
}

func (shadowClient) EditComment(context.Context, forge.Ref, int64, string) error       { return nil }
func (shadowClient) DeleteComment(context.Context, forge.Ref, int64) error             { return nil }
func (shadowClient) EditInlineComment(context.Context, forge.Ref, int64, string) error { return nil }
func (shadowClient) DeleteInlineComment(context.Context, forge.Ref, int64) error       { return nil }
func (shadowClient) DeleteReview(context.Context, forge.Ref, int64) error              { return nil }
func (shadowClient) ResolveThread(context.Context, forge.Ref, int64) error             { return nil }
func (shadowClient) React(context.Context, forge.Ref, forge.Comment, string) error     { return nil }
func (shadowClient) SetStatus(context.Context, forge.Ref, string, forge.Status) error  { return nil }
func (shadowClient) RequestChanges(context.Context, forge.Ref, string, string) error   { return nil }
func (shadowClient) LiftChangeRequest(context.Context, forge.Ref, int64, string) error { return nil }
func (shadowClient) EditDescription(context.Context, forge.Ref, string) error          { return nil }

func (shadowClient) Reply(context.Context, forge.Ref, string, forge.Comment, string) error {
	return nil
}
