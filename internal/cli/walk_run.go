package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"golang.org/x/term"

	"sotto/inference"
	"sotto/internal/config"
	"sotto/internal/pipeline"
	"sotto/internal/pipeline/engine"
	"sotto/internal/pipeline/target"
	"sotto/internal/publish"
	"sotto/internal/render"
	"sotto/internal/walk"
	"sotto/models"
	"sotto/review"
)

func (a *app) walk(ctx context.Context, s config.Settings, o walkOptions) (err error) {
	req, err := a.request(ctx, s, o.reviewOptions)
	if err != nil {
		return err
	}
	// As for a review, the target is closed before anything is printed.
	show, err := a.runWalk(ctx, req, o)
	req.Target.Close()
	if show == nil {
		return err
	}
	shown := show()
	if err != nil && errors.Is(shown, exitIncomplete) { // An exit code is silent, and would hide the error.
		return err
	}
	return errors.Join(err, shown)
}

// runWalk does the work, and returns what prints its result, if there is one.
func (a *app) runWalk(ctx context.Context, req pipeline.Request, o walkOptions) (show func() error, err error) {
	s, t := req.Settings.For(req.Target.Subject), req.Target
	guide, err := a.guide(ctx, s, t, o)
	if err != nil {
		return nil, err
	}
	if o.asks {
		onLook := func(lookup string) { a.say("%s", lookup) }
		answer, err := guide.Ask(ctx, walk.Question{Text: o.question, Step: walk.WholeChange, OnLook: onLook})
		if err != nil {
			return nil, err
		}
		return func() error {
			return a.printWalkResult(o.format, answer, answer.Complete)
		}, nil
	}
	var findings func(context.Context) (models.Report, error)
	if !o.noReview {
		findings = func(ctx context.Context) (models.Report, error) {
			result, err := a.runReview(ctx, req, o.reviewOptions)
			return result.Report, err
		}
	}
	steps := guide.Walkthrough().Steps
	if o.format == "" && !o.post && len(steps) > 0 && a.interactive() {
		return nil, a.walkScreen(ctx, s, t, guide, findings)
	}

	starting := func(i int) { a.say("explaining step %d of %d, %s", i+1, len(steps), steps[i].Title) }
	if err := guide.ExplainAll(ctx, starting); err != nil { // The walk shows that it is incomplete.
		a.say("%v", err)
	}
	if findings != nil {
		var report models.Report
		if report, err = findings(ctx); err != nil {
			guide.WarnIncomplete("The review failed, so no findings are shown.")
		} else {
			guide.SetReview(report)
		}
	}
	if o.post && len(o.paths) > 0 { // It takes the place of a walkthrough of the whole.
		guide.Warn("This covers only " + strings.Join(o.paths, ", ") + ".")
	}
	walkthrough := guide.Walkthrough()
	if o.post && ctx.Err() == nil {
		url, failure := publish.Walkthrough(
			ctx,
			req.Destination.Client,
			*t.PullRequest,
			req.Destination.Login,
			walkthrough.Comment,
		)
		if err = errors.Join(err, failure); failure == nil {
			a.say("the walkthrough is at %s", url)
		}
	}
	return func() error {
		return a.printWalkResult(o.format, walkthrough, walkthrough.Complete)
	}, err
}

// guide returns a guide even if the model cannot be reached: the steps are still of use, and some need no model.
func (a *app) guide(ctx context.Context, s config.Settings, t *target.Target, o walkOptions) (*walk.Guide, error) {
	c := walk.Config{Input: t.Input, Diff: t.Diff, Syntax: t.Syntax, DataDir: s.DataDir}
	var unreachable error
	if c.Model, unreachable = engine.Connect(ctx, s, s.Model); engine.Refused(unreachable) {
		return nil, unreachable
	} else if unreachable != nil {
		c.Model = &reconnectingModel{Model: engine.Absent(s, unreachable).Model, settings: s}
	}
	if o.noReview || o.asks { // Otherwise the review prints them.
		for _, warning := range c.Model.Info().Warnings {
			a.say("%s", warning)
		}
	}
	if answers := engine.Answers(s, "answers"); answers != nil && !o.noCache {
		c.Cache = answers
	}
	return walk.New(ctx, c)
}

// A reconnectingModel could not be reached when the walk began. Each call looks for it
// again, so that a retry works once its server is up.
type reconnectingModel struct {
	review.Model
	settings config.Settings
	client   atomic.Pointer[inference.Client]
}

func (m *reconnectingModel) Ask(ctx context.Context, req inference.Request) (inference.Answer, error) {
	if m.client.Load() == nil {
		client, err := engine.Connect(ctx, m.settings, m.settings.Model)
		if err != nil {
			return inference.Answer{}, err
		}
		m.client.Store(client)
	}
	return m.client.Load().Ask(ctx, req)
}

func (a *app) interactive() bool {
	_, draws := a.terminal(a.stdout)
	return draws && term.IsTerminal(int(os.Stdin.Fd()))
}

// A walkResult is a walkthrough or an answer.
type walkResult interface{ WriteMarkdown(w io.Writer) error }

// printWalkResult prints a walkthrough or an answer, and returns exitIncomplete unless it is complete.
func (a *app) printWalkResult(format string, result walkResult, complete bool) (err error) {
	if format == "json" {
		err = render.JSON(a.stdout, result)
	} else {
		err = result.WriteMarkdown(a.stdout)
	}
	if err == nil && !complete {
		return exitIncomplete
	}
	return err
}
