package review

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"sotto/models"
)

// work reviews every chunk, as many at once as the model has slots. Doing all the
// screens first would suit the server's cache better, but would leave an
// interrupted review with nothing to show.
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
	var group errgroup.Group
	group.SetLimit(slots)
	for _, j := range r.jobs {
		for i, chunk := range j.chunks {
			group.Go(func() error {
				tell(j, func(*Progress) {})
				w := worker{job: j, affinity: digest(chunk.Path + chunk.Text())}
				j.outcomes[i] = w.review(ctx, chunk)
				tell(j, func(p *Progress) {
					addUsage(&usage, w.usage)
					p.TokensDone += chunk.Tokens
					p.Cached = w.usage.Calls == 0
					if j.pending--; j.pending == 0 {
						j.conclude(ctx)
						p.FilesDone++
						p.FileDone, p.Coverage = true, j.report.Coverage
					}
				})
				return nil
			})
		}
	}
	_ = group.Wait() // No call returns an error.
	return usage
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
	j.report.Coverage, j.report.Reason, j.report.Detail = models.CoverageFailed, models.ReasonModelError, all.err.Error()
	if all.read {
		j.report.Coverage = models.CoveragePartial
	}
	if ctx.Err() != nil && errors.Is(all.err, ctx.Err()) {
		j.report.Reason, j.report.Detail = models.ReasonInterrupted, "the review was stopped first"
	}
}
