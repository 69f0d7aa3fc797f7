package eval

import (
	"context"

	"sotto/internal/calibration"
	"sotto/review"
)

// Options say what [Runner.Measure] does beside reviewing the cases.
type Options struct {
	// Calibrate fits a calibration to the cases, except for a baseline. Prevalence is as for calibration.Fit.
	Calibrate  bool
	Prevalence float64
	// Grader, if set, says whether each hit describes its defect.
	Grader review.Model
}

// Measure reviews the cases with an arm, and scores the results. Its error is the context's.
func (r Runner) Measure(ctx context.Context, arm Arm, cases []Case, o Options) (Run, error) {
	var results []Result
	var fitted *calibration.Calibration
	var err, gradeErr error
	if o.Calibrate && !arm.Baseline {
		fitted = new(calibration.Calibration)
		*fitted, results, err = r.calibrate(ctx, arm, cases, o.Prevalence)
	} else {
		results, err = r.run(ctx, arm, cases)
	}
	if err != nil {
		return Run{}, err
	}
	if o.Grader != nil {
		gradeErr = r.grade(ctx, o.Grader, results)
	}
	run := summarise(arm, results, fitted)
	if arm.Prove {
		run.addProofs(cases)
	}
	if gradeErr != nil {
		run.remark("Not every hit was graded: %v.", gradeErr)
	}
	return run, ctx.Err()
}

// SaveCalibration stores the calibration that was fitted in a run, if any, and adds a remark on what became of it.
func (r *Run) SaveCalibration(dataDir string) error {
	if r.fitted == nil {
		return nil
	}
	if !r.reliable() {
		r.remark("The calibration was not stored, as over a tenth of the cases failed.")
		return nil
	}
	path, err := r.fitted.Save(dataDir)
	if err != nil {
		r.remark("The calibration was not stored, as its file could not be written.")
		return err
	}
	r.remark("Reviews with this model will now use the calibration in %s", path)
	return nil
}
