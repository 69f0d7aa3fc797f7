package review_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"sotto/inference"
	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review"
)

// screening returns a reviewer whose calibration lets the screen's no end a chunk's review.
func screening(model *fake) review.Reviewer {
	return review.Reviewer{Model: model, Calibration: scale{best: 100, cut: 0.1}}
}

// A weighing calibration takes a fifth of its confidence from the screen's score.
type weighing struct{ cut float64 }

func (w weighing) Clean(screen float64) bool { return screen < w.cut }

func (weighing) Confidence(s models.Scores) int {
	confidence := 80 * s.Judge
	if s.Screen != nil {
		confidence += 20 * *s.Screen
	}
	return int(math.Round(confidence))
}

func TestAScreenThatCanEndNothingIsAskedOnlyForAFindingsScore(t *testing.T) {
	for name, c := range map[string]struct {
		lines int
		cut   float64
	}{"a long chunk": {150, 0.5}, "no cut": {2, 0}} {
		in := input(steps("a.go", c.lines), edit("clean.go", 1, slices.Repeat([]string{"+rest()"}, c.lines)...))
		in.Policy.Screen = true
		model := claiming(claim{Quote: "step(2)"})
		model.answers = map[string]inference.Answer{
			screen: {Text: "false", Probabilities: map[string]float64{"true": 0.25, "false": 0.75}},
		}
		r := runWith(t, review.Reviewer{Model: model, Calibration: weighing{c.cut}}, in)
		equal(t, name+": calls", model.counts(), "screen 1, finder 1, judge 1")
		equal(t, name+": coverage", coverage(r), "a.go reviewed, clean.go reviewed")
		equal(t, name+": confidence", r.Findings[0].Confidence, 85)
	}
}

func TestAFileIsNotCalledReviewedIfTheScreenEndedAnyOfIt(t *testing.T) {
	// Each hunk is too long to share a chunk with the other.
	var file models.File
	for i, name := range []string{"pay", "rest"} {
		lines := []string{"+" + name + "(x)"}
		for range 19 {
			lines = append(lines, "+"+name+"ed("+strings.Repeat("value, ", 60)+")")
		}
		part := edit("a.go", 1+100*i, lines...)
		part.Hunks = append(file.Hunks, part.Hunks...)
		file = part
	}
	in := input(file)
	in.Policy.Screen = true
	model := claiming(claim{Quote: "pay(x)"})
	r := runWith(t, screening(model), in)
	equal(t, "calls", model.counts(), "screen 2, finder 1, judge 1")
	equal(t, "outcome", [2]string{coverage(r), placements(r)}, [2]string{"a.go screened", "a.go:1"})
	expect.Contains(t, r.Files[0].Detail, "20 changed lines")
	equal(t, "complete and examined", r.Complete && r.Files[0].Examined, true)
}

func TestEachFileGetsTheCalibrationOfItsOwnPolicy(t *testing.T) {
	in := input(edit("a.go", 1, "+pay(a)"), edit("other.go", 1, "+pay(b)"), edit("strict.go", 1, "+pay(c)"))
	in.Policy.Screen = true
	in.FilePolicy = func(path string) review.Policy {
		p := in.Policy
		switch path {
		case "other.go":
			p.Judge = "fix"
		case "strict.go":
			p.MinConfidence = 95
		}
		return p
	}
	model := claiming(claim{Quote: "pay(a)"}, claim{Quote: "pay(b)"}, claim{Quote: "pay(c)"})
	model.answers = map[string]inference.Answer{screen: {Text: "false"}}
	fitted := scale{best: 90, cut: 0.1}
	r := runWith(t, review.Reviewer{
		Model: model, Calibration: fitted,
		CalibrationFor: func(p review.Policy) (review.Calibration, string) {
			switch {
			case p.Judge != "plain":
				return nil, ""
			case p.MinConfidence > 90:
				return fitted, "It is too weak."
			}
			return fitted, ""
		},
	}, in)
	equal(t, "coverage", coverage(r), "a.go screened, other.go reviewed, strict.go partial weak_model")
	equal(t, "the uncalibrated finding", [2]any{placements(r), r.Findings[0].Confidence}, [2]any{"other.go:1", 100})
	equal(t, "complete", r.Complete, false)
	expect.Contains(t, strings.Join(r.Warnings, "\n"), "not calibrated for")
}
