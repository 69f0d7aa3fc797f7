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
	"sotto/internal/engine"
	"sotto/internal/evidence"
	"sotto/internal/publish"
	"sotto/internal/queue"
	"sotto/internal/render"
	"sotto/internal/store"
	"sotto/internal/target"
	"sotto/models"
)

// review reviews the whole head, and settles it.
func (j *job) review(ctx context.Context) error {
	if err := j.begin(ctx); err != nil {
		return err
	}
	return j.withModel(ctx, func(session *engine.Session, t *target.Target) error {
		report, err := j.report(ctx, session, t, "")
		if err != nil {
			return err
		}
		return j.deliver(ctx, t, report)
	})
}

// repost posts the head's stored report again, to take in what has been dismissed since.
func (j *job) repost(ctx context.Context) error {
	report, ok, err := j.Store.Report(ctx, j.name, j.pull.HeadSHA)
	if err != nil {
		return err
	} else if !ok {
		return j.review(ctx)
	}
	return j.withTarget(ctx, func(t *target.Target) error { return j.deliver(ctx, t, report) })
}

// reviewPath reviews a part of the change. That can fail the head's status, but not pass it.
func (j *job) reviewPath(ctx context.Context, a ask) error {
	return j.withModel(ctx, func(session *engine.Session, t *target.Target) error {
		for _, pattern := range []string{target.Literal(a.Path()), a.Path()} {
			if t.Input.Only == nil && slices.ContainsFunc(t.Paths(), func(file string) bool { return chunker.Match([]string{pattern}, file) }) {
				t.Input.Only = []string{pattern}
			}
		}
		if t.Input.Only == nil {
			return j.answer(ctx, a, a.id, render.Answer(fmt.Sprintf("No file of this change matches %.200q.", a.Path()), false))
		}
		report, err := j.report(ctx, session, t, a.Path())
		if err != nil {
			return err
		}
		result, err := j.post(ctx, t, report)
		if err == nil && result.Status.State == forge.StateFailure {
			err = j.conclude(ctx, store.Held, result.Status)
		}
		if err != nil {
			return err
		}
		return j.save(ctx, a.id)
	})
}

// report runs the pipeline, and stores what it gives.
func (j *job) report(ctx context.Context, session *engine.Session, t *target.Target, path string) (models.Report, error) {
	if err := engine.Calibrate(&session.Reviewer, j.Settings, t.Input.Policy); err != nil {
		return models.Report{}, err
	}
	if err := j.recallLessons(ctx, t); err != nil {
		return models.Report{}, err
	}
	var watcher sync.WaitGroup
	defer watcher.Wait() // It reads the job, which changes once the review is over.
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watcher.Go(func() { j.watch(watched, stop) })
	limited, cancel := context.WithTimeout(watched, j.Settings.ReviewTimeout)
	defer cancel()
	warnings := j.gather(limited, t)
	session.Progress = j.progress
	report, err := session.Review(limited, t.Input)
	report.Warnings = append(report.Warnings, warnings...)
	j.Metrics.Reviewed(report.Usage)
	if watched.Err() != nil {
		return report, context.Cause(watched)
	} else if err != nil {
		return report, err
	}
	if err := j.awaitModel(ctx, session, "review", report.Usage.OutputTokens+report.Usage.CachedCalls > 0); err != nil {
		return report, err
	}
	j.log.Info("reviewed", "head", j.pull.HeadSHA, "complete", report.Complete, "findings", len(report.Findings),
		"calls", report.Usage.Calls, "cached_calls", report.Usage.CachedCalls, "seconds", report.Usage.WallSeconds)
	record := store.Record{
		URL: j.pull.URL, Head: j.pull.HeadSHA, Path: path, Shadow: j.Settings.Shadow,
		Title: j.pull.Title, Diff: store.NewDiff(t.Input.Change.Files, report),
	}
	return report, j.Store.SaveReport(ctx, j.name, record, report)
}

// gather runs the linter and the tests where it may. A review goes ahead without them.
func (j *job) gather(ctx context.Context, t *target.Target) []string {
	if j.cannotRun() != "" || j.Settings.CommandsFor(t.Repository) == (config.Commands{}) {
		return nil
	}
	result, err := evidence.Run(ctx, t, j.Settings, false)
	if err != nil {
		j.log.Warn("could not run the tests", "error", err)
		return []string{"The tests could not be run. The server's log says why."}
	}
	return append(result.Warnings, result.Gaps...)
}

// deliver posts a report on the whole head, and settles it.
func (j *job) deliver(ctx context.Context, t *target.Target, report models.Report) error {
	result, err := j.post(ctx, t, report)
	if err != nil {
		return err
	}
	if result.Status.State == forge.StateFailure || result.Blocking {
		return j.conclude(ctx, store.Held, result.Status)
	}
	return j.conclude(ctx, store.Reviewed, result.Status)
}

func (j *job) post(ctx context.Context, t *target.Target, report models.Report) (publish.Result, error) {
	if j.Settings.Shadow {
		return publish.Result{}, nil
	}
	result, err := publish.Post(ctx, j.at.Client, publish.NewRequest(j.pull, j.login, t.Input, report))
	if errors.Is(err, publish.ErrHeadMoved) {
		return result, queue.ErrAgain
	} else if err != nil {
		return result, err
	}
	if len(result.Warnings) > 0 {
		j.log.Warn(strings.Join(result.Warnings, "; "))
	}
	j.log.Info("posted", "head", j.pull.HeadSHA, "comments", result.Posted, "already_there", result.AlreadyThere, "fixed", result.Fixed)
	return result, j.learnFromPost(ctx, result)
}
