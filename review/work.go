package review

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"sotto/models"
)

// work reviews every chunk, as many at once as the model has slots.
func (r *run) work(ctx context.Context, slots int) models.Usage {
	var usage models.Usage
	var state Progress
	for _, j := range r.jobs {
		j.outcomes, j.pending = make([]outcome, len(j.chunks)), len(j.chunks)
		state.Files += min(len(j.chunks), 1)
		for _, c := range j.chunks {
			state.Tokens += c.Tokens
		}
	}
	tell := func(j *job, change func(*Progress)) {
		r.mu.Lock()
		defer r.mu.Unlock()
		state.Path, state.FileDone, state.Coverage, state.Cached = j.file.Path, false, "", false
		change(&state)
		if r.Progress != nil && ctx.Err() == nil {
			r.Progress(state)
		}
	}
	// Every screen comes first. It has its own instructions, and taking turns with
	// the finder would push the finder's out of the server's cache.
	var tasks []*task
	for _, j := range r.jobs {
		for i, chunk := range j.chunks {
			tasks = append(tasks, &task{worker: worker{job: j, affinity: digest(chunk.Path + chunk.Text())}, index: i})
		}
	}
	for _, stage := range []func(*task){
		func(t *task) { t.outcomes[t.index], t.done = t.triage(ctx, t.chunks[t.index]) },
		func(t *task) { t.outcomes[t.index], t.done = t.review(ctx, t.chunks[t.index]), true },
	} {
		var group errgroup.Group
		group.SetLimit(slots)
		for _, t := range tasks {
			group.Go(func() error {
				tell(t.job, func(*Progress) {})
				if stage(t); t.done {
					tell(t.job, func(p *Progress) {
						addUsage(&usage, t.usage)
						t.finish(ctx, p)
					})
				}
				return nil
			})
		}
		_ = group.Wait() // No call returns an error.
		tasks = slices.DeleteFunc(tasks, func(t *task) bool { return t.done })
	}
	return usage
}

// A task is the work on one chunk of a job.
type task struct {
	worker
	index int
	done  bool
}

// finish counts a task that is done, and concludes its file if it was the last.
func (t *task) finish(ctx context.Context, p *Progress) {
	p.TokensDone += t.chunks[t.index].Tokens
	p.Cached = t.usage.Calls == 0
	if t.pending--; t.pending == 0 {
		t.conclude(ctx)
		p.FilesDone++
		p.FileDone, p.Coverage = true, t.report.Coverage
	}
}

// conclude lowers the file's coverage if any of its chunks failed.
func (j *job) conclude(ctx context.Context) {
	var all outcome
	for _, o := range j.outcomes {
		all.add(o)
	}
	j.report.Examined = all.examined
	if all.err == nil {
		if !all.unscreened {
			j.report.Screen = &all.screen
		}
		return
	}
	j.report.Coverage, j.report.Reason, j.report.Detail = models.Failed, models.ReasonModelError, all.err.Error()
	if all.read {
		j.report.Coverage = models.Partial
	}
	if ctx.Err() != nil && errors.Is(all.err, ctx.Err()) {
		j.report.Reason, j.report.Detail = models.ReasonInterrupted, "the review was stopped first"
	}
}
