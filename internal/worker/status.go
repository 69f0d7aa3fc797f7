package worker

import (
	"context"
	"errors"

	"sotto/forge"
	"sotto/internal/publish"
	"sotto/internal/store"
)

// setStatus reports whether the forge let it.
func (j *job) setStatus(ctx context.Context, head string, status forge.Status) (bool, error) {
	warning, err := publish.SetStatus(ctx, j.at.Client, j.at.Ref, head, status)
	if warning != "" {
		j.log.Warn(warning)
	}
	return warning == "", err
}

// begin sets the head pending. That is stored first, so that whichever job
// comes next knows of a status to end.
func (j *job) begin(ctx context.Context) error {
	if err := j.start(); err != nil {
		return err
	}
	if j.state.Pending == j.pull.HeadSHA && j.task.Failures > 1 { // GitHub limits a commit's statuses.
		return nil
	}
	before := j.state.Pending
	j.state.Pending = j.pull.HeadSHA
	if err := j.save(ctx); err != nil {
		return err
	}
	status := forge.Status{State: forge.StatePending, Description: "Reviewing."}
	if j.task.Failures > 0 {
		status.Description = "Waiting for the model server or the forge."
	}
	if allowed, err := j.setStatus(ctx, j.pull.HeadSHA, status); allowed {
		return err
	}
	j.state.Pending = before
	return j.save(ctx)
}

// closeStale ends the pending status of a commit that will not be reviewed after all.
func (j *job) closeStale(ctx context.Context) error {
	why := "Not reviewed: a later commit replaced it."
	switch {
	case j.state.Pending == "", j.state.Pending == j.pull.HeadSHA && j.pull.Open:
		return nil
	case !j.pull.Open:
		why = "Not reviewed: the pull request was closed."
	}
	if _, err := j.setStatus(ctx, j.state.Pending, forge.Status{State: forge.StateError, Description: why}); err != nil {
		return err
	}
	j.state.Head, j.state.Pending, j.state.Tries = "", "", 0
	return j.save(ctx)
}

// skip lets the head pass unread. A status belongs to a commit, so a draft must
// not replace that of another pull request with the same head.
func (j *job) skip(ctx context.Context, why string) error {
	if j.task.Cancelled && j.state.Pending != "" { // A review that was stopped must not pass.
		return errCancelled
	}
	if _, err := publish.Unblock(ctx, j.at.Client, j.at.Ref, j.login); err != nil {
		return err
	}
	if shared, err := j.Store.SharesHead(ctx, j.name, j.pull.HeadSHA); err != nil {
		return err
	} else if shared && j.state.Pending == "" {
		return j.record(ctx, store.Skipped)
	}
	return j.conclude(ctx, store.Skipped, forge.Status{State: forge.StateSuccess, Description: "Not reviewed: " + why + "."})
}

// conclude sets the head's last status, and records that it is settled.
func (j *job) conclude(ctx context.Context, outcome store.Outcome, status forge.Status) error {
	allowed, err := j.setStatus(ctx, j.pull.HeadSHA, status)
	if err != nil {
		return err
	} else if !allowed && j.state.Pending != "" && j.task.FailingFor < j.Settings.RetryFor {
		return errors.New("the forge took the pending status, but refuses to end it")
	}
	return j.record(ctx, outcome)
}

func (j *job) record(ctx context.Context, outcome store.Outcome) error {
	j.task.Retried = false // The head is no longer due, whatever fails next.
	j.state = store.Pull{
		Head: j.pull.HeadSHA, Base: j.pull.BaseBranch, Deep: j.Settings.Deep(subject(j.pull)), Shadow: j.Settings.Shadow,
		Outcome: outcome, Threads: j.threads, Updated: j.state.Updated,
	}
	if err := j.save(ctx, idsOf(j.asked.review)...); err != nil {
		return err
	}
	j.count(outcome)
	j.log.Info("settled", "head", j.pull.HeadSHA, "outcome", outcome)
	return nil
}

func (j *job) count(outcome store.Outcome) { j.Metrics.Jobs.WithLabelValues(string(outcome)).Inc() }
