package review

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"sotto/models"
)

// work reviews every chunk, as many at once as the model has slots. Doing all the
// screens first would suit the server's cache better, but would leave an
// interrupted review with nothing to show.
func (r *run) work(ctx context.Context, slots int) models.Usage {
	var usage models.Usage
	var state Progress
	r.calibrateFiles()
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
				j.dropUnsafeSuggestions(j.outcomes[i].findings)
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

// calibrateFiles gives each file that will be read the calibration for its own policy. A file fares
// differently from the review as a whole only where its path has other levers or another threshold.
func (r *run) calibrateFiles() {
	type result struct {
		calibration Calibration
		tooWeak     string
	}
	known := map[string]result{}
	for _, j := range r.jobs {
		if j.calibration = r.Calibration; r.CalibrationFor == nil || len(j.chunks) == 0 {
			continue
		}
		key := fmt.Sprint(Levers(j.policy), j.policy.MinConfidence)
		own, ok := known[key]
		if !ok {
			own.calibration, own.tooWeak = r.CalibrationFor(j.policy)
			known[key] = own
		}
		if j.calibration = own.calibration; j.calibration == nil && r.Calibration != nil {
			r.warn("Some paths have review settings of their own, which the model was not calibrated for. " +
				"Their findings are scored by the model alone.")
		}
		if own.tooWeak != "" && r.TooWeak == "" {
			j.mark(models.CoveragePartial, models.ReasonWeakModel, own.tooWeak)
		}
	}
}

// conclude lowers the file's coverage if any of its chunks failed, or was ended by the screen.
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
		if all.screenedLines > 0 && j.report.Coverage == models.CoverageReviewed {
			detail := count(all.screenedLines, "changed line") + " had only a quick check for bugs"
			j.mark(models.CoverageScreened, "", detail)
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
