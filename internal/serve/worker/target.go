package worker

import (
	"context"

	"sotto/forge"
	"sotto/internal/pipeline/engine"
	"sotto/internal/pipeline/target"
	"sotto/internal/serve/queue"
)

// withModel is withTarget for work that needs the model. Nothing is fetched while that is down.
func (j *job) withModel(ctx context.Context, use func(*engine.Session, *target.Target) error) error {
	if err := j.checkMayStart(); err != nil {
		return err
	}
	session, err := j.Models.Open(ctx, subject(j.pull))
	if err != nil {
		return err
	}
	return j.withTarget(ctx, func(t *target.Target) error { return use(session, t) })
}

// withTarget fetches the head that the job is about.
func (j *job) withTarget(ctx context.Context, use func(*target.Target) error) error {
	if err := j.checkMayStart(); err != nil {
		return err
	}
	return j.fetchTarget(ctx, use)
}

// fetchTarget is withTarget for work that an operator cannot cancel, as it needs no model.
func (j *job) fetchTarget(ctx context.Context, use func(*target.Target) error) error {
	t, err := target.PullRequest(ctx, j.client, j.forge().Driver, j.name.Ref, j.Settings)
	if err != nil {
		return err
	}
	defer t.Close()
	if j.outdatedBy(*t.PullRequest) {
		return queue.ErrSuperseded
	}
	t.Syntax = j.Syntax
	j.maskedTitle = t.PullRequest.Title
	if err := t.Configure(ctx, j.Settings); err != nil {
		return err
	}
	return use(t)
}

// outdatedBy reports whether a later view of the pull request makes this job's review pointless.
func (j *job) outdatedBy(now forge.PullRequest) bool {
	newlySkipped := j.skipReason(now) != "" && j.skipReason(now) != j.skipReason(j.pull)
	return newlySkipped || now.HeadSHA != j.pull.HeadSHA || now.BaseBranch != j.pull.BaseBranch || !now.Open ||
		j.Settings.Deep(subject(now)) != j.Settings.Deep(subject(j.pull))
}

// watch stops a review once an event shows it to be of an outdated head.
func (j *job) watch(ctx context.Context, stop context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-j.task.AddedAgain:
		}
		if now, err := j.client.PullRequest(ctx, j.name.Ref); err == nil && j.outdatedBy(now) {
			stop(queue.ErrSuperseded)
		}
	}
}
