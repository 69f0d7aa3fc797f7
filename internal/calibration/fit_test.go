package calibration_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"sotto/internal/calibration"
	"sotto/models"
)

// simulate has a model comment once on each of n changes, of which every other
// one is buggy. Skill is how many standard deviations a bug raises its scores.
func simulate(seed uint64, n int, skill float64) []calibration.Observation {
	random := rand.New(rand.NewPCG(seed, 1))
	seen := make([]calibration.Observation, n)
	for i := range seen {
		score := func() float64 { return 1 / (1 + math.Exp(-random.NormFloat64()-skill*(float64(i%2)-0.5))) }
		buggy, screen := i%2 == 1, score()
		seen[i] = calibration.Observation{Buggy: buggy, Fold: i / 2 % 5, Screen: &screen}
		seen[i].Findings = []calibration.Judged{{Scores: models.Scores{Judge: score(), Screen: &screen}, Right: buggy}}
	}
	return seen
}

// rates returns the shares of the buggy and of the clean changes that get a comment at 80.
func rates(c calibration.Calibration, seen []calibration.Observation) (recall, alarms float64) {
	for _, o := range seen {
		switch {
		case c.Clean(*o.Screen) || c.Confidence(o.Findings[0].Scores) < 80:
		case o.Buggy:
			recall += 2 / float64(len(seen))
		default:
			alarms += 2 / float64(len(seen))
		}
	}
	return recall, alarms
}

func TestAThresholdMeansAboutTheSameOnAnyModel(t *testing.T) {
	for _, c := range []struct{ skill, leastRecall float64 }{{1, 0.3}, {2, 0.7}, {4, 0.9}} {
		recall, alarms := rates(calibration.Fit(simulate(1, 300, c.skill), 0, 0), simulate(2, 4000, c.skill))
		if precision := recall / (recall + alarms); !(precision >= 0.75) || recall < c.leastRecall {
			t.Errorf("skill %v, on new changes: precision %.2f and recall %.2f", c.skill, precision, recall)
		}
	}
}

func TestAModelAtChanceStaysQuiet(t *testing.T) {
	for seed := range uint64(10) {
		c := calibration.Fit(simulate(seed, 120, 0), 0, 0)
		if recall, alarms := rates(c, simulate(99, 1000, 0)); c.Best() >= 80 || recall+alarms > 0 {
			t.Errorf("seed %d: its best is %d, and it flags %.2f of clean changes", seed, c.Best(), alarms)
		}
	}
}

func TestRarerBugsAskForMoreProof(t *testing.T) {
	seen, fresh := simulate(1, 300, 2), simulate(2, 4000, 2)
	own, rare := calibration.Fit(seen, 0, 0), calibration.Fit(seen, 0.1, 0)
	if !own.OwnPrevalence || math.Abs(own.Prevalence-0.5) > 1e-9 || rare.OwnPrevalence || rare.Prevalence != 0.1 ||
		rare.Cases != 300 {
		t.Errorf("they assume %v (own: %v) and %v (own: %v)",
			own.Prevalence, own.OwnPrevalence, rare.Prevalence, rare.OwnPrevalence)
	}
	_, before := rates(own, fresh)
	recall, alarms := rates(rare, fresh)
	if precision := recall / (recall + 9*alarms); !(precision >= 0.7) || alarms >= before {
		t.Errorf("with one bug in ten changes, precision is %.2f, and false alarms go from %.3f to %.3f",
			precision, before, alarms)
	}
}

func TestConfidenceNeverFallsAsAScoreRises(t *testing.T) {
	for _, skill := range []float64{-2, 0, 1, 4} {
		c := calibration.Fit(simulate(3, 60, skill), 0, 0)
		at := func(judge, screen int) int {
			return c.Confidence(models.Scores{Judge: float64(judge) / 20, Screen: new(float64(screen) / 20)})
		}
		for i := range 20 * 20 {
			judge, screen := i/20, i%20
			if got := at(judge, screen); got < 0 || got > min(at(judge+1, screen), at(judge, screen+1), c.Best(), 100) {
				t.Fatalf("skill %v: %d at %d and %d twentieths is out of order", skill, got, judge, screen)
			}
		}
	}
}

func TestFitsWithLittleToGoOn(t *testing.T) {
	same := func(right func(buggy bool) bool) []calibration.Observation {
		seen := make([]calibration.Observation, 40)
		for i := range seen {
			if seen[i].Buggy = i%2 == 0; right != nil {
				seen[i].Findings = []calibration.Judged{{Scores: models.Scores{Judge: 1}, Right: right(seen[i].Buggy)}}
			}
		}
		return seen
	}
	for name, c := range map[string]struct {
		seen        []calibration.Observation
		least, most int
	}{
		"no cases":                {nil, 0, 0},
		"no findings":             {same(nil), 0, 0},
		"always sure, half right": {same(func(buggy bool) bool { return buggy }), 45, 55},
		"always sure, and right":  {same(func(bool) bool { return true }), 90, 100},
		"always sure, and wrong":  {same(func(bool) bool { return false }), 0, 10},
	} {
		fitted := calibration.Fit(c.seen, 0, 0)
		if _, err := json.Marshal(fitted); err != nil || fitted.Best() < c.least || fitted.Best() > c.most ||
			fitted.Clean(0) {
			t.Errorf("%s: %+v has a best of %d (%v)", name, fitted, fitted.Best(), err)
		}
	}
}

func TestOneLuckyFindingDoesNotMakeAModelStrong(t *testing.T) {
	seen := make([]calibration.Observation, 40)
	for i := range 20 {
		seen[i].Buggy = true
	}
	seen[0].Findings = []calibration.Judged{{Scores: models.Scores{Judge: 1}, Right: true}}
	if best := calibration.Fit(seen, 0, 0).Best(); best > 25 {
		t.Errorf("the best confidence is %d", best)
	}
}
