package review

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"sotto/models"
)

// A Reviewer reviews changes with a model. Only Model is needed. It may run
// several reviews at once.
type Reviewer struct {
	Model Model
	// ScreenModel, usually a smaller one, takes the screen over from Model.
	ScreenModel Model
	// Voters also run the finder, each with one vote. Model is the judge.
	Voters      []Model
	Cache       Cache
	Calibration Calibration
	// TooWeak, unless empty, is a sentence that says how the model is known to be
	// too weak to review. Its reviews are then incomplete.
	TooWeak string
	// CalibrationFor, if set, returns the Calibration and TooWeak that hold under one
	// file's policy, whose levers or threshold may differ from the review's.
	CalibrationFor func(Policy) (c Calibration, tooWeak string)
	// Progress is called as the work goes on, never twice at once.
	Progress func(Progress)
}

// Review reports on a change. When the model fails, or ctx ends while the model
// is at work, there is no error: the report holds what finished and is not
// Complete. An error means that the review could not start, and may be ErrWindow.
func (r Reviewer) Review(ctx context.Context, in Input) (models.Report, error) {
	start := time.Now()
	if r.Model == nil {
		return models.Report{}, errors.New("a review needs a model")
	}
	info := r.Model.Info()
	window := info.Window
	for _, voter := range r.Voters {
		window = min(window, voter.Info().Window)
	}
	run, err := prepare(ctx, in, r.Model, window)
	if err != nil {
		return models.Report{}, err
	}
	run.Reviewer = r

	report := models.Report{
		Schema: models.SchemaVersion, Kind: "report", Model: info.Model, Calibrated: r.Calibration != nil,
		Files: []models.FileReport{}, Usage: run.work(ctx, max(info.Slots, 1)),
	}
	var all outcome
	for _, f := range in.Proven {
		f.Fingerprint, f.Scores = codeFingerprint(f), nil
		f.AlsoAt = append([]models.Place{}, f.AlsoAt...) // A report has no nil list, and merging adds to this one.
		all.findings = append(all.findings, f)
	}
	for _, j := range run.jobs {
		report.Files = append(report.Files, j.report)
		for _, o := range j.outcomes {
			all.add(o)
		}
	}
	report.Findings, report.Notes, report.Dropped = choose(all.findings, in)
	report.Complete = complete(report.Files)
	run.warnOfOrphans(ctx)
	best := r.best(in.Policy)
	weak := all.read && best < in.Policy.MinConfidence
	if weak {
		run.warn(fmt.Sprintf("The model %s is too weak for this review: when it was calibrated its best confidence was %d, "+
			"and the threshold is %d. Its silence says nothing about this change. Use a larger model.",
			info.Model, best, in.Policy.MinConfidence))
	}
	report.Warnings = run.warnings
	report.Summary = reportSummary(report, weak)
	report.Usage.ModelSeconds = milliseconds(report.Usage.ModelSeconds)
	report.Usage.WallSeconds = milliseconds(time.Since(start).Seconds())
	return report, nil
}

// best returns the most confidence that a finding could have had.
func (r Reviewer) best(p Policy) int {
	if r.Calibration == nil {
		return 100
	}
	certain := 1.0
	scores := models.Scores{Judge: certain, Screen: &certain}
	if !p.Screen {
		scores.Screen = nil
	}
	return r.Calibration.Confidence(scores)
}

func milliseconds(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }
