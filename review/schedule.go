package review

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"sotto/models"
)

// reviewChunks reviews every chunk, as many at once as the model has slots. Doing all the
// screens first would suit the server's cache better, but would leave an
// interrupted review with nothing to show.
func (r *changeReview) reviewChunks(ctx context.Context, slots int) models.Usage {
	r.calibrateFiles()
	var usage models.Usage
	var totals Progress
	for _, f := range r.files {
		f.results = make([]chunkResult, len(f.chunks))
		f.pending = len(f.chunks)
		totals.Files += min(len(f.chunks), 1)
		for _, chunk := range f.chunks {
			totals.Tokens += chunk.Tokens
		}
	}
	// notify reports on a file. The caller must hold r.mu, which also guards usage and totals.
	notify := func(f *fileReview, cached bool) {
		p := totals
		p.Path, p.Cached = f.file.Path, cached
		if f.pending == 0 {
			p.FileDone, p.Coverage = true, f.report.Coverage
		}
		if r.Progress != nil && ctx.Err() == nil {
			r.Progress(p)
		}
	}
	var group errgroup.Group
	group.SetLimit(slots)
	for _, f := range r.files {
		for i, chunk := range f.chunks {
			group.Go(func() error {
				r.mu.Lock()
				notify(f, false)
				r.mu.Unlock()

				c := f.newChunkReview(chunk)
				f.results[i] = c.review(ctx, chunk)

				r.mu.Lock()
				defer r.mu.Unlock()
				addUsage(&usage, c.usage)
				totals.TokensDone += chunk.Tokens
				f.pending--
				if f.pending == 0 {
					f.finish(ctx)
					totals.FilesDone++
				}
				notify(f, c.usage.Calls == 0)
				return nil
			})
		}
	}
	_ = group.Wait() // No call returns an error.
	return usage
}

// calibrateFiles gives each file that will be read the calibration for its own policy. That differs
// from the review's only where the file's path has other levers or another threshold.
func (r *changeReview) calibrateFiles() {
	type result struct {
		calibration Calibration
		tooWeak     string
	}
	known := map[string]result{}
	for _, f := range r.files {
		f.calibration = r.Calibration
		if r.CalibrationFor == nil || len(f.chunks) == 0 {
			continue
		}
		key := fmt.Sprint(Levers(f.policy), f.policy.MinConfidence)
		own, ok := known[key]
		if !ok {
			own.calibration, own.tooWeak = r.CalibrationFor(f.policy)
			known[key] = own
		}
		f.calibration = own.calibration
		if f.calibration == nil && r.Calibration != nil {
			r.warn("Some paths have review settings of their own, which the model was not calibrated for. " +
				"Their findings are scored by the model alone.")
		}
		if own.tooWeak != "" && r.TooWeak == "" {
			f.mark(models.CoveragePartial, models.ReasonWeakModel, own.tooWeak)
		}
	}
}

// finish lowers the file's coverage if any of its chunks failed, or was cleared by the screen.
func (f *fileReview) finish(ctx context.Context) {
	var all chunkResult
	all.add(f.results...)
	f.report.Examined = all.examined
	if all.err == nil {
		if !all.unscreened {
			f.report.Screen = &all.screen
		}
		if all.screenedLines > 0 && f.report.Coverage == models.CoverageReviewed {
			detail := count(all.screenedLines, "changed line") + " had only a quick check for bugs"
			f.mark(models.CoverageScreened, "", detail)
		}
		return
	}
	f.mark(models.CoverageFailed, models.ReasonModelError, all.err.Error())
	if all.read {
		f.report.Coverage = models.CoveragePartial
	}
	if ctx.Err() != nil && errors.Is(all.err, ctx.Err()) {
		f.report.Reason, f.report.Detail = models.ReasonInterrupted, "the review was stopped first"
	}
}
