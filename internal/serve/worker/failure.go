package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sotto/chunker"
	"sotto/forge"
	"sotto/inference"
	"sotto/internal/config"
	"sotto/internal/pipeline/engine"
	"sotto/internal/pipeline/target"
	"sotto/internal/publish"
	"sotto/internal/render"
	"sotto/internal/store"
	"sotto/review"
)

const (
	// mostTries is how often a job runs while the forge refuses one of its
	// requests, or the model server fails on a part of the change.
	mostTries = 8
	// mostCrashes keeps a change that brings servers down from doing so for ever.
	mostCrashes = 10
)

var errCrashes = errors.New("the server stopped each time that it reviewed this change, and may be short of memory")

// awaitModel returns an error if work that the model server failed at is worth
// another try. Tries are counted only if it answered some calls: else it is simply down.
func (j *job) awaitModel(ctx context.Context, session *engine.Session, work string, answered bool) error {
	if !session.ServerFailed() || j.task.FailingFor >= j.Settings.RetryFor {
		return nil
	}
	if answered {
		j.state.Tries++
	}
	if j.state.Tries >= mostTries {
		return nil
	}
	// The server's own words are left out of the log, since they may quote the prompt.
	return errors.Join(fmt.Errorf("%w for some of the %s", inference.ErrUnavailable, work), j.save(ctx))
}

// stumble decides what a failure leads to. It returns nil once the job has given up.
func (j *job) stumble(ctx context.Context, cause error) error {
	if j.task.Cancelled && j.pull.HeadSHA != "" {
		return j.withdraw(ctx, cause)
	}
	if forge.IsUnsupported(cause) && j.pull.HeadSHA != "" {
		j.state.Tries++
		cause = errors.Join(cause, j.save(ctx))
	}
	reason := j.giveUp(cause)
	if reason == "" {
		j.Metrics.Jobs.WithLabelValues("retried").Inc()
		return cause
	}
	j.log.Error("job failed", "head", j.pull.HeadSHA, "error", cause)
	if j.pull.HeadSHA == "" {
		return nil
	}
	if err := j.tell(ctx, reason, cause); err != nil { // The forge must hear of it, however long it is down.
		return err
	}
	return j.finish(ctx)
}

// finish records that a job which ended early has nothing left to do.
func (j *job) finish(ctx context.Context) error {
	j.state.Updated, j.state.Threads, j.state.Tries = j.pull.Updated.UnixMilli(), j.threads, 0
	return j.save(ctx, j.asked.ids()...)
}

// giveUp returns the reason to show on the pull request, or "" if the job should
// wait. Only what its readers could mend is quoted: the log has the rest.
func (j *job) giveUp(cause error) string {
	is := func(kinds ...error) bool {
		return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(cause, kind) })
	}
	late, read := j.task.FailingFor >= j.Settings.RetryFor, j.pull.HeadSHA != ""
	switch {
	case errors.As(cause, &config.Error{}), is(errCrashes, review.ErrWindow, target.ErrInput, chunker.ErrBadPatch):
		return cause.Error()
	case is(inference.ErrRemote):
		return "The configured model would send the code to a cloud, so it was refused."
	case forge.IsUnsupported(cause) && (late || j.state.Tries >= mostTries):
		return "The forge refused one of sotto's requests. The server's log says which."
	case !late || !read:
		return ""
	case is(inference.ErrUnavailable, inference.ErrNoModel, inference.ErrConfig):
		return "The model was not available for " + j.Settings.RetryFor.String() + "."
	}
	return "It kept failing for " + j.Settings.RetryFor.String() + ". The server's log says why."
}

// tell says on the pull request that the job failed. A head that has its review keeps it.
func (j *job) tell(ctx context.Context, reason string, cause error) (err error) {
	if err := j.closeStale(ctx); err != nil { // That may be what failed, and nothing else will remember the commit.
		return err
	}
	for _, a := range j.unanswered() {
		if err := j.answer(ctx, a, a.id, render.Answer("That failed. "+reason, false)); err != nil {
			return err
		}
	}
	if !j.pull.Open || !j.due(j.pull, j.login, j.state) && len(j.asked.review) == 0 {
		return nil
	}
	status := publish.FailedStatus(reason)
	if !j.Settings.Shadow {
		if status.URL, err = publish.Failure(ctx, j.at.Client, j.pull, j.login, reason); err != nil &&
			!forge.IsUnsupported(err) {
			return err
		}
	}
	return j.abandon(ctx, store.Failed, status, cause.Error())
}
