// Package calibration fits a model's scores to how often its findings were
// right, so that one threshold means about the same on any model.
//
// A logistic curve over the judge's and the screen's scores gives each finding
// its chance of being right. Its confidence is then the precision to expect of
// all findings at least that strong, so a threshold of 80 keeps comments of
// which about 80% are right.
//
// The package also keeps the short trial that sotto doctor gives a model. [Apply]
// works out from both what is known about a reviewer's model.
package calibration

import (
	"math"
	"time"

	"sotto/models"
)

// A Calibration is a review.Calibration. Its JSON is a stored format.
type Calibration struct {
	Version int   `json:"version"`
	Setup   Setup `json:"setup"`
	// Made is when it was stored. It is zero in the files of the first release.
	Made time.Time `json:"made,omitzero"`
	// Cases counts those that it was fitted to, and Prevalence is the share of
	// buggy changes that it assumes.
	Cases      int     `json:"cases"`
	Prevalence float64 `json:"prevalence"`
	// OwnPrevalence is true if that share is the cases' own.
	OwnPrevalence bool `json:"own_prevalence"`
	// ScreenCut is the screen score under which a chunk skips the finder. It is 0
	// unless ScreenLoss shows that this is safe.
	ScreenCut  float64    `json:"screen_cut"`
	ScreenLoss ScreenLoss `json:"screen_loss,omitzero"`
	// Results are the calibrated confidences that its own cases got.
	Results Results `json:"results,omitempty"`

	Intercept float64 `json:"intercept"`
	Judge     Term    `json:"judge"`
	Screen    Term    `json:"screen"`
	// Curve runs from the strongest finding seen to the weakest.
	Curve []Point `json:"curve"`
}

// A Term is one score's part in the logistic curve. A score beyond those that
// were seen counts as the nearest that was.
type Term struct {
	Slope float64 `json:"slope"`
	Least float64 `json:"least"`
	Most  float64 `json:"most"`
}

// A Point gives the precision of all findings with at least some chance of being right.
type Point struct {
	Chance    float64 `json:"chance"`
	Precision float64 `json:"precision"`
}

// evenOdds is the confidence that a finding as likely wrong as right can have at
// most. Without it, a good model's worst findings would get the average precision of its best.
const evenOdds = 0.8

// Clean reports whether a chunk with this screen score may skip the finder.
func (c Calibration) Clean(screen float64) bool { return screen < c.ScreenCut }

// Confidence returns the precision to expect of findings this strong, from 0 to 100.
func (c Calibration) Confidence(s models.Scores) int {
	if len(c.Curve) == 0 {
		return 0
	}
	chance := c.chance(s)
	precision := c.Curve[len(c.Curve)-1].Precision
	for _, p := range c.Curve {
		if chance >= p.Chance {
			precision = p.Precision
			break
		}
	}
	confidence := min(precision, 2*evenOdds*chance)
	if s.Judge < c.Judge.Least { // Nothing was learnt of scores this low.
		confidence *= s.Judge / c.Judge.Least
	}
	return int(math.Round(100 * confidence))
}

// Best returns the most confidence that any finding can have.
func (c Calibration) Best() int {
	certain := 1.0
	return c.Confidence(models.Scores{Judge: certain, Screen: &certain})
}

func (c Calibration) chance(s models.Scores) float64 {
	judge, screen := c.features(s)
	return sigmoid(c.Intercept + c.Judge.Slope*judge + c.Screen.Slope*screen)
}

// features gives a chunk that was not screened no credit from the screen.
func (c Calibration) features(s models.Scores) (judge, screen float64) {
	screen = c.Screen.Least
	if s.Screen != nil {
		screen = *s.Screen
	}
	return logit(min(max(s.Judge, c.Judge.Least), c.Judge.Most)), logit(min(max(screen, c.Screen.Least), c.Screen.Most))
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func logit(p float64) float64 {
	const edge = 1e-3
	return math.Log((p + edge) / (1 - p + edge))
}
