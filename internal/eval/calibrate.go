package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// probe is a calibration that passes scores on as they are.
type probe struct{ cut float64 }

func (p probe) Clean(screen float64) bool { return screen < p.cut }

func (probe) Confidence(models.Scores) int { return 100 }

// Calibrate fits a calibration to all of the cases. The results are
// cross-validated: each case is reviewed under a calibration that saw neither it
// nor its twin. Prevalence is as for calibration.Fit.
func (r Runner) Calibrate(ctx context.Context, arm Arm, cases []Case, prevalence float64) (calibration.Calibration, []Result, error) {
	fold := assignFolds(cases)
	observe := func(stage string, cut float64) ([]Result, error) {
		open := arm
		open.Reviewer.Calibration = probe{cut}
		open.Policy = func(path string) review.Policy {
			p := arm.Policy(path)
			// The fit is stored for any whitelist and cap, so it must see past these.
			p.Severity, p.MaxComments, p.MinConfidence = models.Severities(), 0, max(p.MinConfidence, 1)
			return p
		}
		return r.each(ctx, arm.Name+", "+stage, cases, func(int) Arm { return open })
	}

	// The screen comes first, so that the finder runs only where some fold will use it.
	seen, err := observe("screening", math.Inf(1))
	if err != nil {
		return calibration.Calibration{}, nil, err
	}
	cut := math.Inf(1)
	for k := -1; k < folds; k++ {
		cut = min(cut, calibration.ScreenCut(observations(seen, fold, k)))
	}
	if seen, err = observe("finding", cut); err != nil {
		return calibration.Calibration{}, nil, err
	}

	var arms [folds]Arm
	for k := range arms {
		arms[k] = arm
		arms[k].Reviewer.Calibration = calibration.Fit(observations(seen, fold, k), prevalence)
	}
	results, err := r.each(ctx, arm.Name+", cross-validating", cases, func(i int) Arm { return arms[fold[i]] })
	whole := calibration.Fit(observations(seen, fold, -1), prevalence)
	whole.Setup = calibration.SetupOf(arm.Reviewer, arm.Policy(""))
	return whole, results, err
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

// observations leaves out one fold, and the cases that failed.
func observations(results []Result, fold []int, without int) []calibration.Observation {
	var seen []calibration.Observation
	for i, r := range results {
		if fold[i] == without || r.Error != "" {
			continue
		}
		o := calibration.Observation{Buggy: len(r.Defects) > 0, Screen: r.Screen}
		for k, f := range r.Findings {
			o.Findings = append(o.Findings, calibration.Judged{Scores: *f.Scores, Right: r.right(k)})
		}
		seen = append(seen, o)
	}
	return seen
}
