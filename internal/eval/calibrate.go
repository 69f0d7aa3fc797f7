package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"sotto/internal/calibration"
	"sotto/models"
	"sotto/review"
)

const (
	folds = 5
	// minCasesOfEach is the fewest buggy cases, and clean ones, to calibrate on.
	minCasesOfEach = 10
)

// CanCalibrate returns an error unless there are enough cases of each kind.
func CanCalibrate(cases []Case) error {
	buggy := len(slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return !c.buggy() }))
	if clean := len(cases) - buggy; min(buggy, clean) < minCasesOfEach {
		return fmt.Errorf("too few cases to calibrate on: it takes %d buggy and %[1]d clean ones, and there are %d and %d",
			minCasesOfEach, buggy, clean)
	}
	return nil
}

// A probe is the calibration that is used while raw scores are collected. It only applies a cut to the screen.
type probe struct{ cut float64 }

func (p probe) Clean(screen float64) bool { return screen < p.cut }

// Confidence lets every finding through. It varies with the screen's score, because the review skips the screen
// for a calibration that ignores it.
func (probe) Confidence(s models.Scores) int {
	if s.Screen == nil {
		return 99
	}
	return 100
}

// calibrate fits a calibration to all of the cases. The results are
// cross-validated: each case is reviewed under a calibration that saw neither it
// nor its twin. Prevalence is as for calibration.Fit.
func (r Runner) calibrate(
	ctx context.Context, arm Arm, cases []Case, prevalence float64,
) (calibration.Calibration, []Result, error) {
	arm = arm.withoutChecks() // A finding that is merged into a check's would be missing from the fit.
	arm.Policy = withSameLevers(arm.Policy)
	f := fitting{Runner: r, arm: arm, cases: cases, fold: assignFolds(cases), prevalence: prevalence}
	// The screen comes first, so that the finder runs only where some fold will use it.
	var err error
	if f.screened, err = f.observe(ctx, "screening", math.Inf(1)); err != nil {
		return calibration.Calibration{}, nil, err
	}
	loss := calibration.MeasureScreen(observations(f.screened, f.screened, f.fold))
	fitted, results, err := f.fit(ctx, loss.Safe())
	if err == nil && fitted.ScreenCut > 0 {
		// A file has the score of its most suspect chunk, which need not hold the bug. The cross-validated
		// reviews show such losses too.
		loss.Lost = max(loss.Lost, lostToScreen(results))
		if !loss.Safe() {
			fitted, results, err = f.fit(ctx, false)
		}
	}
	fitted.Setup = calibration.SetupOf(arm.Reviewer, arm.Policy(""))
	fitted.ScreenLoss = loss
	return fitted, results, err
}

// A fitting is the state of one call of Calibrate.
type fitting struct {
	Runner
	arm        Arm
	cases      []Case
	fold       []int
	prevalence float64
	// screened has each case's result when the screen is asked about every short chunk.
	screened []Result
}

// observe reviews every case with the screen at a cut, and keeps each finding's raw scores.
func (f fitting) observe(ctx context.Context, stage string, cut float64) ([]Result, error) {
	unfiltered := f.arm
	unfiltered.Reviewer.Calibration = probe{cut}
	unfiltered.Policy = func(path string) review.Policy {
		p := f.arm.Policy(path)
		// The fit is stored for any whitelist, cap and threshold, so these must drop no finding.
		p.Severity = models.Severities()
		p.MaxComments = 0
		p.MinConfidence = 1
		return p
	}
	return f.runAll(ctx, f.arm.Name+", "+stage, f.cases, func(int) Arm { return unfiltered })
}

// fit returns the calibration of all the cases, and their cross-validated results.
func (f fitting) fit(ctx context.Context, trustScreen bool) (calibration.Calibration, []Result, error) {
	seen := observations(f.screened, f.screened, f.fold)
	var cut float64
	var foldCuts [folds]float64
	if trustScreen {
		cut = calibration.ScreenCut(seen)
	}
	for k := 0; k < folds && cut > 0; k++ {
		foldCuts[k] = calibration.ScreenCut(calibration.WithoutFold(seen, k))
	}
	found, err := f.observe(ctx, "finding", min(cut, slices.Min(foldCuts[:])))
	if err != nil {
		return calibration.Calibration{}, nil, err
	}
	seen = observations(f.screened, found, f.fold)

	var arms [folds]Arm
	for k := range arms {
		arms[k] = f.arm
		arms[k].Reviewer.Calibration = calibration.Fit(calibration.WithoutFold(seen, k), f.prevalence, foldCuts[k])
	}
	results, err := f.runAll(ctx, f.arm.Name+", cross-validating", f.cases, func(i int) Arm { return arms[f.fold[i]] })
	for i := range results {
		if results[i].Error == "" { // The screen's AUC is worth reporting even where the screen is not used.
			results[i].Screen = f.screened[i].Screen
		}
	}
	return calibration.Fit(seen, f.prevalence, cut), results, err
}

// lostToScreen counts the cases in which the screen lost a defect.
func lostToScreen(results []Result) (n int) {
	for _, r := range results {
		if slices.ContainsFunc(r.Defects, func(d DefectResult) bool { return d.LostAt == "screen" }) {
			n++
		}
	}
	return n
}

// withSameLevers gives the whole review's policy to any path that has levers of its own, because a
// calibration is fitted to one set of them.
func withSameLevers(policy func(path string) review.Policy) func(path string) review.Policy {
	return func(path string) review.Policy {
		own, whole := policy(path), policy("")
		if maps.Equal(review.Levers(own), review.Levers(whole)) {
			return own
		}
		whole.Ignore, whole.Allow, whole.Instructions = own.Ignore, own.Allow, own.Instructions
		return whole
	}
}

// assignFolds returns each case's fold. It goes round the folds, buggy cases first, and keeps twins in one fold.
func assignFolds(cases []Case) []int {
	fold, groups := make([]int, len(cases)), map[string]int{}
	for _, buggy := range []bool{true, false} {
		for i, c := range cases {
			if c.buggy() != buggy {
				continue
			}
			group := cmp.Or(c.Pair, "\x00"+c.ID)
			if _, ok := groups[group]; !ok {
				groups[group] = len(groups) % folds
			}
			fold[i] = groups[group]
		}
	}
	return fold
}

// observations joins each case's score from the screening stage with its findings. It leaves out the
// cases that failed, and findings that the judge did not score.
func observations(screened, found []Result, fold []int) []calibration.Observation {
	var seen []calibration.Observation
	for i, r := range found {
		if r.Error != "" {
			continue
		}
		o := calibration.Observation{Buggy: len(r.Defects) > 0, Fold: fold[i], Screen: screened[i].Screen}
		if o.Buggy {
			o.Screen = lowestDefectScreen(screened[i].Defects)
		}
		for k, f := range r.Findings {
			if f.Scores != nil {
				o.Findings = append(o.Findings, calibration.Judged{Scores: *f.Scores, Right: r.right(k)})
			}
		}
		seen = append(seen, o)
	}
	return seen
}

// lowestDefectScreen returns the lowest screen score of the files that hold the defects. A high score for another
// file would not keep a defect from being skipped.
func lowestDefectScreen(defects []DefectResult) (lowest *float64) {
	for _, d := range defects {
		if d.screen != nil && (lowest == nil || *d.screen < *lowest) {
			lowest = d.screen
		}
	}
	return lowest
}
