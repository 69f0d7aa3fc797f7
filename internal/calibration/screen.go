package calibration

import (
	"math"
	"slices"

	"sotto/internal/estimate"
)

const (
	// maxScreenLoss is the share of bugs that the screen must be shown to stay under.
	maxScreenLoss = 0.05
	// significance is the accepted chance of trusting a screen that loses that share.
	significance = 0.05
	// BugsToTrustScreen is the fewest bugs that can show it: 0.95 to the power of 59 is under 0.05.
	BugsToTrustScreen = 59
	// minScreenSaving is the share of clean changes that the screen must clear to be worth its call.
	minScreenSaving = 0.2
)

// ScreenCut proposes the score under which chunks could skip the finder, or 0 if that would clear
// few clean changes. Use it only if MeasureScreen finds it safe.
func ScreenCut(seen []Observation) float64 {
	buggy, clean := screenScores(seen)
	cut := cutBetween(buggy, clean)
	if float64(len(under(clean, cut))) < minScreenSaving*float64(len(clean)) {
		return 0
	}
	return cut
}

func screenScores(seen []Observation) (buggy, clean []float64) {
	for _, o := range seen {
		switch {
		case o.Screen == nil:
		case o.Buggy:
			buggy = append(buggy, *o.Screen)
		default:
			clean = append(clean, *o.Screen)
		}
	}
	return buggy, clean
}

// cutBetween returns a score between the least suspicious bugs and the clean changes under them, or 0.
func cutBetween(buggy, clean []float64) float64 {
	// In a large set, one wrong label should not rule the screen out.
	lowestBug := estimate.Quantile(buggy, 0.01)
	clean = under(clean, lowestBug)
	if len(buggy) == 0 || len(clean) == 0 {
		return 0
	}
	// Halfway leaves a margin for bugs that look more innocent than any that were seen.
	return min(lowestBug, sigmoid((logit(estimate.Quantile(clean, 0.75))+logit(lowestBug))/2))
}

func under(scores []float64, cut float64) []float64 {
	return slices.DeleteFunc(slices.Clone(scores), func(score float64) bool { return score >= cut })
}

// A ScreenLoss counts the bugs that the screen was asked about, and those that it would have cleared.
type ScreenLoss struct {
	Bugs int `json:"bugs"`
	Lost int `json:"lost"`
}

// MeasureScreen tests each bug against a cut that was chosen from the other folds.
func MeasureScreen(seen []Observation) (loss ScreenLoss) {
	cuts := map[int]float64{}
	for _, o := range seen {
		if !o.Buggy || o.Screen == nil {
			continue
		}
		if _, ok := cuts[o.Fold]; !ok {
			cuts[o.Fold] = cutBetween(screenScores(WithoutFold(seen, o.Fold)))
		}
		loss.Bugs++
		if *o.Screen < cuts[o.Fold] {
			loss.Lost++
		}
	}
	return loss
}

// WithoutFold returns the observations of every other fold.
func WithoutFold(seen []Observation, fold int) []Observation {
	return slices.DeleteFunc(slices.Clone(seen), func(o Observation) bool { return o.Fold == fold })
}

// Safe reports whether the counts show, with 95% confidence, that the screen loses under 5% of bugs.
// This is the exact one-sided binomial test.
func (l ScreenLoss) Safe() bool {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	chance := 0.0 // that a screen at the limit would lose this few
	for lost := range l.Lost + 1 {
		kept := l.Bugs - lost
		chance += math.Exp(logFactorial(l.Bugs) - logFactorial(lost) - logFactorial(kept) +
			float64(lost)*math.Log(maxScreenLoss) + float64(kept)*math.Log(1-maxScreenLoss))
	}
	return chance < significance
}
