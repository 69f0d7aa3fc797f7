package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sotto/chunker"
	"sotto/forge"
	"sotto/internal/config"
	"sotto/internal/feedback/learned"
	"sotto/internal/pipeline"
	"sotto/internal/pipeline/engine"
	"sotto/internal/pipeline/target"
	"sotto/internal/publish"
	"sotto/internal/render"
	"sotto/internal/serve/queue"
	"sotto/internal/store"
	"sotto/models"
)

// review reviews the whole head, and settles it.
func (j *job) review(ctx context.Context) error {
	if err := j.begin(ctx); err != nil {
		return err
	}
	return j.withModel(ctx, func(session *engine.Session, t *target.Target) error {
		result, err := j.runReview(ctx, session, t, "")
		if err != nil {
			return err
		}
		return j.deliver(ctx, t, result)
	})
}

// repost works out the verdict of the head's stored report again, to take in what has been dismissed since.
func (j *job) repost(ctx context.Context) error {
	report, ok, err := j.Store.Report(ctx, j.name, j.pull.HeadSHA)
	if err != nil {
		return err
	} else if !ok {
		return j.review(ctx)
	}
	return j.withTarget(ctx, func(t *target.Target) error {
		result, err := pipeline.Refresh(ctx, j.request(t), report)
		if err == nil {
			err = j.saveReport(ctx, t, "", result.Report)
		}
		if err != nil {
			return err
		}
		return j.deliver(ctx, t, result)
	})
}

// skip settles a head without reading it. What is open on the pull request still counts.
func (j *job) skip(ctx context.Context, reason string) error {
	if j.task.Cancelled && j.state.Pending != "" { // A review that was stopped must not pass.
		return errCancelled
	}
	outcome := store.Skipped
	if j.pull.Draft {
		outcome = store.Draft
	}
	if j.Settings.Shadow {
		return j.record(ctx, outcome)
	}
	return j.fetchTarget(ctx, func(t *target.Target) error {
		result, err := pipeline.Skip(ctx, j.request(t), reason)
		if err != nil {
			return err
		}
		posted, err := j.post(ctx, t, result)
		if err != nil {
			return err
		}
		return j.conclude(ctx, outcome, posted.Status)
	})
}

// reviewPath reviews a part of the change. That can fail the head's status, but not pass it.
func (j *job) reviewPath(ctx context.Context, a ask) error {
	return j.withModel(ctx, func(session *engine.Session, t *target.Target) error {
		for _, pattern := range []string{target.Literal(a.Path()), a.Path()} {
			if t.Input.Only == nil && slices.ContainsFunc(t.Paths(), func(file string) bool {
				return chunker.Match([]string{pattern}, file)
			}) {
				t.Input.Only = []string{pattern}
			}
		}
		if t.Input.Only == nil {
			return j.answer(ctx, a, a.id, render.Answer(fmt.Sprintf("No file of this change matches %.200q.", a.Path()), false))
		}
		result, err := j.runReview(ctx, session, t, a.Path())
		if err != nil {
			return err
		}
		posted, err := j.post(ctx, t, result)
		switch {
		case err != nil, posted.Status.State != forge.StateFailure:
		case j.state.Outcome.Posted():
			err = j.conclude(ctx, store.Held, posted.Status)
		default: // The rest of the head is still unread, so its outcome stays as it is.
			_, err = j.setStatus(ctx, j.pull.HeadSHA, posted.Status)
		}
		if err != nil {
			return err
		}
		return j.save(ctx, a.id)
	})
}

// request returns the review of a target, which still lacks its reviewer.
func (j *job) request(t *target.Target) pipeline.Request {
	req := pipeline.Request{
		Settings: j.Settings, Target: t, Timeout: j.Settings.ReviewTimeout,
		Lessons: func(ctx context.Context) ([]learned.Lesson, error) {
			return learned.Load(ctx, j.Store, j.name.Repository())
		},
	}
	if !j.Settings.Shadow {
		req.Account = j.account()
	}
	if j.cannotRun() == "" && j.Settings.CommandsFor(t.Repository) != (config.Commands{}) {
		req.Commands = pipeline.TryCommands
	}
	return req
}

func (j *job) account() *pipeline.Account {
	return &pipeline.Account{Client: j.at.Client, Driver: j.at.Driver, Ref: j.at.Ref, Login: j.login}
}

// runReview runs the pipeline, and stores its report. It stops if the pull request moves on.
func (j *job) runReview(
	ctx context.Context, session *engine.Session, t *target.Target, path string,
) (pipeline.Result, error) {
	var watcher sync.WaitGroup
	defer watcher.Wait() // It reads the job, which changes once the review is over.
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watcher.Go(func() { j.watch(watched, stop) })

	req := j.request(t)
	req.Reviewer = session.Reviewer
	req.Reviewer.Progress = j.progress
	result, err := pipeline.Run(watched, req)
	report := result.Report
	j.Metrics.Reviewed(report.Usage)
	if watched.Err() != nil {
		return result, context.Cause(watched)
	} else if err != nil {
		return result, err
	}
	if err := j.awaitModel(ctx, session, "review", report.Usage.OutputTokens+report.Usage.CachedCalls > 0); err != nil {
		return result, err
	}
	for _, notice := range report.Notices {
		j.log.Warn(notice)
	}
	j.log.Info("reviewed", "head", j.pull.HeadSHA, "verdict", report.Verdict, "complete", report.Complete,
		"calibrated", report.Calibrated, "findings", len(report.Findings),
		"calls", report.Usage.Calls, "cached_calls", report.Usage.CachedCalls, "seconds", report.Usage.WallSeconds)
	return result, j.saveReport(ctx, t, path, report)
}

func (j *job) saveReport(ctx context.Context, t *target.Target, path string, report models.Report) error {
	return j.Store.SaveReport(ctx, j.name, store.ReportInfo{
		URL: j.pull.URL, Head: j.pull.HeadSHA, Path: path, Shadow: j.Settings.Shadow,
		Title: j.pull.Title, Diff: store.NewDiff(t.Input.Change.Files, report),
	}, report)
}

// deliver posts a result on the whole head, and settles it.
func (j *job) deliver(ctx context.Context, t *target.Target, result pipeline.Result) error {
	posted, err := j.post(ctx, t, result)
	if err != nil {
		return err
	}
	if posted.Status.State == forge.StateFailure || posted.Blocking {
		return j.conclude(ctx, store.Held, posted.Status)
	}
	return j.conclude(ctx, store.Reviewed, posted.Status)
}

func (j *job) post(ctx context.Context, t *target.Target, result pipeline.Result) (pipeline.Posted, error) {
	if j.Settings.Shadow {
		return pipeline.Posted{}, nil
	}
	posted, err := pipeline.Post(ctx, j.request(t), result)
	if errors.Is(err, publish.ErrHeadMoved) {
		return posted, queue.ErrAgain
	} else if err != nil {
		return posted, err
	}
	if len(posted.Warnings) > 0 {
		j.log.Warn(strings.Join(posted.Warnings, "; "))
	}
	j.log.Info("posted", "head", j.pull.HeadSHA, "comments", posted.Posted, "already_there", posted.AlreadyThere, "fixed",
		posted.Fixed)
	return posted, j.learnFromIgnored(ctx, posted.Ignored)
}
