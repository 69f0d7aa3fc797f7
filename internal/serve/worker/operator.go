package worker

import (
	"context"
	"errors"
	"slices"

	"sotto/forge"
	"sotto/internal/publish"
	"sotto/internal/render"
	"sotto/internal/serve/queue"
	"sotto/internal/store"
	"sotto/review"
)

// errCancelled ends a cancelled job where its work would have begun.
var errCancelled = errors.New("the job was cancelled")

// due is the worker's, except that a retry makes any head due.
func (j *job) due(pr forge.PullRequest, login string, last store.Pull) bool {
	return j.task.Retried || j.Worker.due(pr, login, last)
}

// skips is the worker's, except that a retry counts as asking.
func (j *job) skips(pr forge.PullRequest, login string) string {
	if j.task.Retried {
		return ""
	}
	return j.Worker.skips(pr, login)
}

// withdraw settles the head and the commands of a cancelled job, so that no sweep
// finds them again. A head that has its review keeps it.
func (j *job) withdraw(ctx context.Context, cause error) error {
	if !errors.Is(cause, errCancelled) { // It may have failed before it had done these.
		j.asked = asks{}
		if err := j.closeStale(ctx); err != nil {
			return err
		}
		if err := j.readAsks(ctx); err != nil && !forge.IsUnsupported(err) { // A refusal may never end.
			return err
		}
	}
	owed, due := j.unanswered(), j.pull.Open && j.due(j.pull, j.login, j.state)
	if !due { // No status will tell those who asked for a review in a comment.
		owed = append(owed, slices.DeleteFunc(slices.Clone(j.asked.review), func(a ask) bool { return a.Name == "" })...)
	}
	for _, a := range owed {
		if err := j.answer(ctx, a, a.id, render.Answer("The server's operator cancelled that.", false)); err != nil {
			return err
		}
	}
	if due {
		if err := j.abandon(ctx, store.Cancelled, publish.CancelledStatus(), ""); err != nil {
			return err
		}
	} else if len(owed) > 0 {
		j.count(store.Cancelled)
	}
	return j.finish(ctx)
}

// unanswered returns the commands that a job owes a reply if it ends early.
func (j *job) unanswered() []ask {
	return slices.Concat(j.asked.ignore, j.asked.errands)
}

// abandon concludes a head that gets no review, and lists it for the operator.
func (j *job) abandon(ctx context.Context, outcome store.Outcome, status forge.Status, why string) error {
	failure := store.Failure{Pull: j.name.String(), URL: j.pull.URL, Title: j.pull.Title, Outcome: outcome, Reason: why}
	if err := j.Store.SaveFailure(ctx, failure); err != nil {
		return err
	}
	return j.conclude(ctx, outcome, status)
}

// progress shows the operator how far the job has come.
func (j *job) progress(p review.Progress) {
	j.task.Report(queue.Progress{
		Title: store.Truncate(j.pull.Title), URL: j.pull.URL, Files: p.Files, FilesDone: p.FilesDone, Tokens: p.Tokens,
		TokensDone: p.TokensDone,
	})
}

// start comes before any work on the change, and refuses what must not go on.
func (j *job) start() error {
	j.progress(review.Progress{})
	switch {
	case j.task.Cancelled:
		return errCancelled
	case j.task.Crashes >= mostCrashes:
		return errCrashes
	}
	return nil
}
