// Package publish posts a report to a pull request: one review with the inline
// comments, and one summary comment that later runs edit. It follows each
// finding through later pushes, until it is fixed or dismissed.
//
// Posting twice is harmless. What was posted is read back from hidden markers
// in the account's own comments, so nothing is stored anywhere else. The same
// markers tell, after the merge, what became of each comment's lines. Replies,
// the walkthrough and the commit's status are posted here too.
package publish

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sotto/forge"
	"sotto/models"
	"sotto/review"
)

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
	CanWrite(ctx context.Context, ref forge.Ref, login string) (bool, error)

	conversation
	threads
	blocker
}

type conversation interface {
	Comments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CreateComment(ctx context.Context, ref forge.Ref, body string) (forge.Comment, error)
	EditComment(ctx context.Context, ref forge.Ref, id int64, body string) error
	DeleteComment(ctx context.Context, ref forge.Ref, id int64) error
}

type threads interface {
	InlineComments(ctx context.Context, ref forge.Ref) ([]forge.Comment, error)
	CreateReview(ctx context.Context, ref forge.Ref, review forge.Review) (int64, error)
	EditInlineComment(ctx context.Context, ref forge.Ref, id int64, body string) error
	DeleteInlineComment(ctx context.Context, ref forge.Ref, id int64) error
	DeleteReview(ctx context.Context, ref forge.Ref, id int64) error
	ThreadResolvers(ctx context.Context, ref forge.Ref) (map[int64]string, error)
	ResolveThread(ctx context.Context, ref forge.Ref, thread int64) error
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
	// Source holds the files at Head. Without it, no finding can be seen to be fixed.
	Source review.Tree
	// Policy returns the policy for a file or, given "", for the whole review.
	// Without it there is no cap, and findings are advice.
	Policy func(path string) review.Policy
}

// NewRequest returns the request that posts a report on a pull request's review.
func NewRequest(pr forge.PullRequest, login string, in review.Input, report models.Report) Request {
	return Request{
		Ref: pr.Ref, Head: pr.HeadSHA, Login: login, Report: report,
		Files: in.Change.Files, Source: in.Source, Policy: in.FilePolicy,
	}
}

func (r Request) policy(path string) review.Policy {
	if r.Policy == nil {
		return review.Policy{}
	}
	return r.Policy(path)
}

// A Result counts what became of the report's findings.
type Result struct {
	Posted, AlreadyThere, MovedToSummary int
	// Fixed counts the earlier comments that this run marked so.
	Fixed      int
	SummaryURL string
	// Report is the request's, less what was dismissed or has no room under the cap.
	Report models.Report
	// Ignored holds all that writers have had ignored in the pull request so far.
	Ignored []Ignored
	// Status is the verdict, for the caller to set.
	Status forge.Status
	// Blocking is true if policy asks for changes to be requested.
	Blocking bool
	// Warnings name what the forge would not let the account do.
	Warnings []string
}

// A poster is one visit to a pull request.
type poster struct {
	Request
	forge    Forge
	features forge.Features
	diff     diff
	// run tells this run's comments from those of one that races it.
	run string
	// reviews holds the reviews that this run is known to have made.
	reviews []int64
	// pull is the forge's latest word on the pull request.
	pull forge.PullRequest
	// sources holds the files that have been read at Head.
	sources map[string]source
	writers *Writers
}

func newPoster(f Forge, req Request) *poster {
	return &poster{
		Request: req, forge: f, features: f.Features(), diff: newDiff(req.Files),
		run: rand.Text()[:runLength], sources: map[string]source{}, writers: NewWriters(f, req.Ref),
	}
}

// Post posts the findings that the pull request does not have yet, and brings
// its summary up to date. If the head has moved, or moves meanwhile, it takes
// back its comments, leaves the summary alone and returns ErrHeadMoved. After
// any other error, calling it again finishes the job.
func Post(ctx context.Context, f Forge, req Request) (Result, error) {
	if req.Login == "" || req.Head == "" {
		return Result{}, errors.New("post the review: the account and the reviewed commit are both needed")
	}
	p := newPoster(f, req)
	if err := p.checkHead(ctx); err != nil {
		return Result{}, err
	}
	past, err := p.recall(ctx)
	if err != nil {
		return Result{}, err
	}
	ignored := p.ignored(past)
	p.Report = p.reconcile(ctx, past)
	posted, moved, err := p.postInline(ctx, past.live())
	if err != nil {
		return Result{}, err
	}
	result := Result{Posted: posted, MovedToSummary: len(moved), Report: p.Report, Ignored: ignored}
	result.AlreadyThere = len(p.Report.Findings) - posted - len(moved)
	if result.Fixed, err = p.markEnded(ctx, past); err != nil {
		return Result{}, err
	}
	open := p.stillOpen(ctx, past, moved)
	result.SummaryURL, err = p.postSummary(ctx, moved, past, open)
	if errors.Is(err, errWrongLogin) {
		// Every later run would post them again.
		return Result{}, errors.Join(err, p.withdraw(ctx, nil))
	} else if err != nil {
		return Result{}, err
	}
	result.Status = p.verdict(open, result.SummaryURL)
	result.Blocking = slices.ContainsFunc(open, p.blocks)
	result.Warnings, err = p.block(ctx, result.Blocking)
	if p.writers.Doubt != nil {
		result.Warnings = append(result.Warnings, "a dismissal was not counted: "+p.writers.Doubt.Error())
	}
	return result, err
}

func (p *poster) checkHead(ctx context.Context) error {
	pr, err := p.forge.PullRequest(ctx, p.Ref)
	if err != nil {
		return err
	}
	if p.pull = pr; !strings.EqualFold(pr.HeadSHA, p.Head) {
		return fmt.Errorf("%w from %.10s to %.10s: review it again", ErrHeadMoved, p.Head, pr.HeadSHA)
	}
	return nil
}

// settling returns a context for the work that must follow a write.
func settling(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), settleTime)
}
