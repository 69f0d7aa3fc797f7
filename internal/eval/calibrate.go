package eval

import (
	"cmp"
	"context"
	"errors"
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
	// leastOfEach is the fewest buggy cases, and clean ones, to calibrate on.
	leastOfEach = 10
)

// ErrTooFew means that there are not enough cases to calibrate on.
var ErrTooFew = errors.New("too few cases to calibrate on")

// CanCalibrate returns ErrTooFew unless there are enough cases of each kind.
func CanCalibrate(cases []Case) error {
	buggy := len(slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return !c.buggy() }))
	if clean := len(cases) - buggy; min(buggy, clean) < leastOfEach {
		return fmt.Errorf("%w: it takes %d buggy and %[2]d clean ones, and there are %d and %d", ErrTooFew, leastOfEach, buggy, clean)
	}
	return nil
}

// A probe stands in for a calibration while the cases are observed.
type probe struct{ cut float64 }

func (p probe) Clean(screen float64) bool { return screen < p.cut }

// Confidence lets every finding through. It depends on the screen's score, so that the review asks for one.
func (probe) Confidence(s models.Scores) int {
	if s.Screen == nil {
		return 99
	}
	return 100
}

// Calibrate fits a calibration to all of the cases. The results are
// cross-validated: each case is reviewed under a calibration that saw neither it
// nor its twin. Prevalence is as for calibration.Fit.
func (r Runner) Calibrate(
	ctx context.Context, arm Arm, cases []Case, prevalence float64,
) (calibration.Calibration, []Result, error) {
	arm.Policy = withSameLevers(arm.Policy)
	fold := assignFolds(cases)
	observe := func(stage string, cut float64) ([]Result, error) {
		open := arm
		open.Reviewer.Calibration = probe{cut}
		open.Policy = func(path string) review.Policy {
			p := arm.Policy(path)
			// The fit is stored for any whitelist, cap and threshold, so it must see past these.
			p.Severity, p.MaxComments, p.MinConfidence = models.Severities(), 0, 1
			return p
		}
		return r.each(ctx, arm.Name+", "+stage, cases, func(int) Arm { return open })
	}

	// The screen comes first, so that the finder runs only where some fold will use it.
	screened, err := observe("screening", math.Inf(1))
	if err != nil {
		return calibration.Calibration{}, nil, err
	}
	seen := observations(screened, screened, fold)
	loss := calibration.MeasureScreen(seen)
	var cut float64
	var foldCuts [folds]float64
	if loss.Safe() {
		cut = calibration.ScreenCut(seen)
	}
	for k := 0; k < folds && cut > 0; k++ {
		foldCuts[k] = calibration.ScreenCut(calibration.WithoutFold(seen, k))
	}
	found, err := observe("finding", min(cut, slices.Min(foldCuts[:])))
	if err != nil {
		return calibration.Calibration{}, nil, err
	}
	seen = observations(screened, found, fold)

	var arms [folds]Arm
	for k := range arms {
		arms[k] = arm
		arms[k].Reviewer.Calibration = calibration.Fit(calibration.WithoutFold(seen, k), prevalence, foldCuts[k])
	}
	results, err := r.each(ctx, arm.Name+", cross-validating", cases, func(i int) Arm { return arms[fold[i]] })
	for i := range results {
		if results[i].Error == "" { // The screen's AUC is worth reporting even where the screen is not used.
			results[i].Screen = screened[i].Screen
		}
	}
	whole := calibration.Fit(seen, prevalence, cut)
	whole.Setup, whole.ScreenLoss = calibration.SetupOf(arm.Reviewer, arm.Policy("")), loss
	return whole, results, err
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

// assignFolds deals the cases out in turn, buggy ones first, with twins together.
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

// lowestDefectScreen goes by the files that hold the defects: suspicion of another file saves no bug.
func lowestDefectScreen(defects []Fate) (lowest *float64) {
	for _, d := range defects {
		if d.screen != nil && (lowest == nil || *d.screen < *lowest) {
			lowest = d.screen
		}
	}
	return lowest
}
