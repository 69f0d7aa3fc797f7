// Package worker brings a pull request up to date: it runs the commands in its
// comments, and reviews its head if that is due.
//
// A job says only which pull request to look at. All else is read from the forge
// and the store, so a job may run late, twice, or after a crash at any point.
package worker

import (
	"context"
	"errors"
	"log/slog"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/config"
	"sotto/internal/pipeline/engine"
	"sotto/internal/serve/metrics"
	"sotto/internal/serve/queue"
	"sotto/internal/store"
)

// A Worker handles the jobs of a server.
type Worker struct {
	Settings config.Settings
	// Forges holds each forge by its kind.
	Forges  map[string]*Forge
	Store   *store.Store
	Models  *engine.Shared
	Metrics *metrics.Metrics
	Log     *slog.Logger
}

// A job is one look at a pull request.
type job struct {
	*Worker
	task  queue.Task
	name  store.Name
	log   *slog.Logger
	at    account.Location
	login string
	// pull has no head until it has been read.
	pull  forge.PullRequest
	state store.Pull
	asked asks
	// threads is the digest of those that are resolved now.
	threads string
}

// Handle is a queue.Handler for tasks that are named as pull requests are in the store.
func (w *Worker) Handle(ctx context.Context, task queue.Task) error {
	j := &job{Worker: w, task: task, name: store.ParseName(task.Name), log: w.Log.With("job", task.Name)}
	f := w.Forges[j.name.Forge]
	if f == nil || !w.Settings.Allows(j.name.Ref.Owner, j.name.Ref.Repo) {
		j.log.Warn("job dropped, as the settings no longer cover its repository")
		return nil
	}
	if j.at = f.At(j.name.Ref); w.Settings.Shadow {
		j.at.Client = silent{j.at.Client}
	}
	var err error
	if j.login, err = f.Login(ctx); err == nil {
		err = j.run(ctx)
	}
	switch {
	case err == nil, ctx.Err() != nil, errors.Is(err, queue.ErrNotUrgent):
		return err
	case errors.Is(err, queue.ErrAgain):
		w.Metrics.Jobs.WithLabelValues("superseded").Inc()
		j.log.Info("review stopped, as the pull request has moved on", "head", j.pull.HeadSHA)
		return err
	}
	return j.stumble(ctx, err)
}

func (j *job) run(ctx context.Context) error {
	if err := j.read(ctx); err != nil || j.pull.HeadSHA == "" {
		return err
	}
	if err := j.closeStale(ctx); err != nil {
		return err
	}
	if err := j.readAsks(ctx); err != nil {
		return err
	}
	if err := j.settle(ctx); err != nil {
		return err
	}
	if err := j.runErrands(ctx); err != nil {
		return err
	}
	j.state.Updated = j.pull.Updated.UnixMilli()
	if err := j.save(ctx); err != nil {
		return err
	}
	return j.recordMerge(ctx)
}

// read leaves the job without a pull request if there is none by its name.
func (j *job) read(ctx context.Context) error {
	pull, err := j.at.Client.PullRequest(ctx, j.at.Ref)
	if j.Forges[j.name.Forge].lacks(ctx, err) {
		j.log.Warn("job dropped, as its pull request is gone or hidden from the bot", "error", err)
		return nil
	} else if err != nil {
		return err
	}
	now := store.Name{Forge: j.name.Forge, Ref: j.at.CurrentRef(pull)}
	if now.Repository() != j.name.Repository() { // Two jobs must not work on it.
		j.log.Warn("job dropped, as its repository has a new name", "name", now.Repository())
		return errors.Join(j.Store.Write(ctx, store.AddRepository(now)), j.Store.ForgetRepository(ctx, j.name))
	}
	if j.threads, err = resolvedThreads(ctx, j.at.Client, j.at.Ref, j.login); err != nil {
		return err
	}
	if j.state, err = j.Store.Pull(ctx, j.name); err == nil {
		j.pull = pull
	}
	return err
}

// settle gives the head the review, or the skip, that it is due.
func (j *job) settle(ctx context.Context) error {
	skip, due := j.skips(j.pull, j.login), j.due(j.pull, j.login, j.state)
	switch {
	case !j.pull.Open: // closeStale forgot its head, so it is due if it is opened again.
		return nil
	case len(j.asked.review) > 0:
		return j.review(ctx)
	case due && skip != "":
		return j.skip(ctx, skip)
	case due && j.task.Urgent && len(j.asked.ids()) == 0:
		if j.state.Head == j.pull.HeadSHA { // Its passing status, say as a draft, must not stand while it waits.
			if err := j.begin(ctx); err != nil {
				return err
			}
		}
		return queue.ErrNotUrgent
	case due:
		return j.review(ctx)
	case len(j.asked.ignore) == 0 && j.threads == j.state.Threads: // Nothing was dismissed.
	case j.state.Outcome.Posted():
		return j.repost(ctx)
	case j.state.Outcome.Unread():
		return j.skip(ctx, skip)
	}
	return nil
}

func (j *job) save(ctx context.Context, done ...string) error {
	return j.Store.SavePull(ctx, j.name, j.state, done...)
}
