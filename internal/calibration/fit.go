package calibration

import (
	"cmp"
	"math"
	"slices"

	"sotto/models"
)

// An Observation is what a model made of one labelled change.
type Observation struct {
	Buggy bool
	// Fold is the group of cases that it is held out with. Twins share one.
	Fold int
	// Screen is the score that decides whether the screen passes over the change's bug or, for a
	// clean change, over all of it. It is nil if the screen was not asked.
	Screen   *float64
	Findings []Judged
}

// A Judged finding is Right if it is on a listed defect.
type Judged struct {
	Scores models.Scores
	Right  bool
}

// A sample is a finding as the regression sees it.
type sample struct {
	Judged
	weight float64
}

// Fit calibrates on what was seen. Prevalence is the share of buggy changes to
// assume, or 0 for their share among those seen. Chunks that score under screenCut
// will skip the finder.
func Fit(seen []Observation, prevalence, screenCut float64) Calibration {
	share := 0.0
	for _, o := range seen {
		if o.Buggy {
			share += 1 / float64(len(seen))
		}
	}
	c := Calibration{
		Version: version, Cases: len(seen), Prevalence: cmp.Or(prevalence, share), OwnPrevalence: prevalence == 0,
		ScreenCut: screenCut, Curve: []Point{},
	}
	var samples []sample
	var judge, screen []float64
	for _, o := range seen {
		weight := (1 - c.Prevalence) / (1 - share)
		if o.Buggy {
			weight = c.Prevalence / share
		}
		for _, f := range o.Findings {
			if f.Scores.Screen != nil {
				if c.Clean(*f.Scores.Screen) {
					continue
				}
				screen = append(screen, *f.Scores.Screen)
			}
			samples = append(samples, sample{f, weight})
			judge = append(judge, f.Scores.Judge)
		}
	}
	if len(screen) > 0 {
		c.Screen = Term{Least: slices.Min(screen), Most: slices.Max(screen)}
	}
	if len(samples) > 0 {
		c.Judge = Term{Least: slices.Min(judge), Most: slices.Max(judge)}
		c.regress(samples)
		c.fitCurve(samples)
	}
	for _, o := range seen {
		c.Results = append(c.Results, c.result(o))
	}
	return c
}

// result returns what a review under c would make of an observed change.
func (c Calibration) result(o Observation) Result {
	result := Result{Buggy: o.Buggy}
	for _, f := range o.Findings {
		if (f.Right || !o.Buggy) && (o.Screen == nil || !c.Clean(*o.Screen)) {
			result.Add(c.Confidence(f.Scores))
		}
	}
	return result
}

// regress fits the logistic curve. A penalty keeps the slopes from following
// noise, and neither may be negative: a higher score is never worse.
func (c *Calibration) regress(samples []sample) {
	const penalty, interceptPenalty, rounds = 1.0, 0.1, 300
	columns := [3][]float64{}
	for _, s := range samples {
		judge, screen := c.features(s.Scores)
		for i, x := range [3]float64{1, judge, screen} {
			columns[i] = append(columns[i], x)
		}
	}
	judgeMean, judgeSpread := standardise(columns[1])
	screenMean, screenSpread := standardise(columns[2])

	// Coordinate ascent on the intercept and the two slopes. Each step divides by a bound on the curvature.
	var b [3]float64
	for range rounds {
		for k, lambda := range [3]float64{interceptPenalty, penalty, penalty} {
			gradient, bound := -lambda*b[k], lambda
			for i, s := range samples {
				residual := -sigmoid(b[0] + b[1]*columns[1][i] + b[2]*columns[2][i])
				if s.Right {
					residual++
				}
				x := columns[k][i]
				gradient += s.weight * residual * x
				bound += s.weight * x * x / 4
			}
			b[k] += gradient / bound
			if k > 0 {
				b[k] = max(b[k], 0)
			}
		}
	}
	c.Judge.Slope, c.Screen.Slope = b[1]/judgeSpread, b[2]/screenSpread
	c.Intercept = b[0] - c.Judge.Slope*judgeMean - c.Screen.Slope*screenMean
}

func standardise(values []float64) (mean, spread float64) {
	n := float64(len(values))
	for _, v := range values {
		mean += v / n
	}
	for _, v := range values {
		spread += (v - mean) * (v - mean) / n
	}
	spread = max(math.Sqrt(spread), 1e-3)
	for i, v := range values {
		values[i] = (v - mean) / spread
	}
	return mean, spread
}

// fitCurve works out the precision curve from the fitted chances, which are less noisy than the outcomes. The curve
// starts after a few findings, so that one outlier cannot make a model look strong. If there are not that many, the
// missing ones count as wrong.
func (c *Calibration) fitCurve(samples []sample) {
	const minFindings = 4
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(c.chance(b.Scores), c.chance(a.Scores)) })
	right, all := 0.0, 0.0
	for i, s := range samples {
		chance := c.chance(s.Scores)
		right += s.weight * chance
		all += s.weight
		if i+1 == len(samples) || i+1 >= minFindings && c.chance(samples[i+1].Scores) < chance {
			c.Curve = append(c.Curve, Point{chance, right / (all + float64(max(0, minFindings-len(samples))))})
		}
	}
}
