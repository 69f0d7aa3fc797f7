package worker

import (
	"context"

	"sotto/forge"
	"sotto/internal/publish"
	"sotto/internal/store"
)

func (j *job) setStatus(ctx context.Context, head string, status forge.Status) error {
	warning, err := publish.SetStatus(ctx, j.at.Client, j.at.Ref, head, status)
	if warning != "" {
		j.log.Warn(warning)
	}
	return err
}

// begin sets the head pending. That is stored first, so that whichever job
// comes next knows of a status to end.
func (j *job) begin(ctx context.Context) error {
	if j.task.Crashes >= mostCrashes {
		return errCrashes
	}
	if j.state.Pending == j.pull.HeadSHA && j.task.Failures > 1 { // GitHub limits a commit's statuses.
		return nil
	}
	j.state.Pending = j.pull.HeadSHA
	if err := j.save(ctx); err != nil {
		return err
	}
	status := forge.Status{State: forge.Pending, Description: "Reviewing."}
	if j.task.Failures > 0 {
		status.Description = "Waiting for the model server or the forge."
	}
	return j.setStatus(ctx, j.pull.HeadSHA, status)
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
	if err := j.setStatus(ctx, j.state.Pending, forge.Status{State: forge.Error, Description: why}); err != nil {
		return err
	}
	j.state.Head, j.state.Pending, j.state.Tries = "", "", 0
	return j.save(ctx)
}

// conclude sets the head's last status, and records that it is settled.
func (j *job) conclude(ctx context.Context, outcome store.Outcome, status forge.Status) error {
	if err := j.setStatus(ctx, j.pull.HeadSHA, status); err != nil {
		return err
	}
	j.Metrics.Jobs.WithLabelValues(string(outcome)).Inc()
	j.log.Info("settled", "head", j.pull.HeadSHA, "outcome", outcome)
	j.state = store.Pull{
		Head: j.pull.HeadSHA, Base: j.pull.BaseBranch, Deep: j.Settings.Deep(subject(j.pull)), Shadow: j.Settings.Shadow,
		Outcome: outcome, Updated: j.state.Updated,
	}
	return j.save(ctx, idsOf(j.asked.review)...)
}
