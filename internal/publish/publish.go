// Package publish posts a report to a pull request: one review with the inline
// comments, and one summary comment that later runs edit.
//
// Posting twice is harmless. What was posted is read back from hidden markers
// in the account's own comments, so nothing is stored anywhere else.
package publish

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"sotto/forge"
	"sotto/models"
)

// ErrHeadMoved means that the pull request's head is no longer the commit that
// was reviewed.
var ErrHeadMoved = errors.New("the pull request's head has moved")

const (
	// createTries is how often a create is sent while it fails without landing.
	createTries = 3
	// settleTime bounds the checks and tidying that must follow a write, even if
	// the caller has given up.
	settleTime = time.Minute
	// runLength is the length of the random name of a run.
	runLength = 10
)

// A Forge is what posting needs of one. It lists each comment once, oldest
// first. Its errors name the action, and wrap those of package forge.
type Forge interface {
	Features() forge.Features
	Login(ctx context.Context) (string, error)
	PullRequest(ctx context.Context, ref forge.Ref) (forge.PullRequest, error)

	Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CreateComment(ctx context.Context, ref forge.Ref, body string) (forge.Comment, error)
	EditComment(ctx context.Context, ref forge.Ref, id int64, body string) error
	DeleteComment(ctx context.Context, ref forge.Ref, id int64) error

	InlineComments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CreateReview(ctx context.Context, ref forge.Ref, review forge.Review) (int64, error)
	DeleteInlineComment(ctx context.Context, ref forge.Ref, id int64) error
	DeleteReview(ctx context.Context, ref forge.Ref, id int64) error
}

// Identify returns the account whose markers are trusted: the token's own, or
// the configured one if the token cannot say.
func Identify(ctx context.Context, f Forge, configured string) (string, error) {
	login, err := f.Login(ctx)
	if errors.Is(err, forge.ErrNoIdentity) && configured != "" {
		return configured, nil
	}
	return login, err
}

// A Request says what to post, and where.
type Request struct {
	Ref forge.Ref
	// Head is the full name of the commit that was reviewed.
	Head string
	// Login is the account that posts, from Identify.
	Login  string
	Report models.Report
	// Files is the pull request's whole diff, with three lines of context.
	Files []models.File
}

// A Result counts what became of the report's findings.
type Result struct {
	Posted, AlreadyThere, MovedToSummary int
	SummaryURL                           string
}

// A poster is one run of Post.
type poster struct {
	Request
	forge    Forge
	features forge.Features
	diff     diff
	// run tells this run's comments from those of one that races it.
	run string
	// reviews holds the reviews that this run is known to have made.
	reviews []int64
}

// Post posts the findings that the pull request does not have yet, and brings
// its summary up to date. If the head has moved, or moves meanwhile, it takes
// back its comments, leaves the summary alone and returns ErrHeadMoved. After
// any other error, calling it again finishes the job.
func Post(ctx context.Context, f Forge, req Request) (Result, error) {
	if req.Login == "" || req.Head == "" {
		return Result{}, errors.New("post the review: the account and the reviewed commit are both needed")
	}
	p := &poster{Request: req, forge: f, features: f.Features(), diff: newDiff(req.Files), run: rand.Text()[:runLength]}
	if err := p.checkHead(ctx); err != nil {
		return Result{}, err
	}
	posted, moved, err := p.postInline(ctx)
	if err != nil {
		return Result{}, err
	}
	result := Result{Posted: posted, MovedToSummary: len(moved)}
	result.AlreadyThere = len(req.Report.Findings) - posted - len(moved)
	result.SummaryURL, err = p.postSummary(ctx, moved)
	if errors.Is(err, errWrongLogin) {
		// Every later run would post them again.
		return Result{}, errors.Join(err, p.withdraw(ctx, nil))
	}
	return result, err
}

func (p *poster) checkHead(ctx context.Context) error {
	pr, err := p.forge.PullRequest(ctx, p.Ref)
	if err != nil {
		return err
	}
	if !strings.EqualFold(pr.HeadSHA, p.Head) {
		return fmt.Errorf("%w from %.10s to %.10s: review it again", ErrHeadMoved, p.Head, pr.HeadSHA)
	}
	return nil
}

// settling returns a context for the work that must follow a write.
func settling(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), settleTime)
}

// hopeless reports whether sending a failed write again could not help.
func hopeless(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, forge.ErrRefused) || errors.Is(err, forge.ErrRateLimited) ||
		errors.Is(err, forge.ErrDenied) || errors.Is(err, forge.ErrNotFound)
}

// unlessGone forgives a failure to delete what is not there.
func unlessGone(err error) error {
	if errors.Is(err, forge.ErrNotFound) {
		return nil
	}
	return err
}
