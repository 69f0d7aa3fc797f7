package calibration_test

import (
	"testing"

	"sotto/internal/calibration"
)

func TestWhatItTakesToShowALossUnderFivePercent(t *testing.T) {
	// The least numbers of bugs are from tables of the exact binomial bound.
	for lost, bugs := range map[int]int{0: 59, 1: 93, 2: 124, 3: 153} {
		enough := calibration.ScreenLoss{Bugs: bugs, Lost: lost}
		tooFew := calibration.ScreenLoss{Bugs: bugs - 1, Lost: lost}
		if !enough.Safe() || tooFew.Safe() {
			t.Errorf("with %d lost: %d bugs are enough: %v; one fewer: %v", lost, bugs, enough.Safe(), tooFew.Safe())
		}
	}
	for _, loss := range []calibration.ScreenLoss{{}, {Bugs: 10}, {Bugs: 60, Lost: 25}, {Bugs: 20000, Lost: 1000}} {
		if loss.Safe() {
			t.Errorf("%+v is called safe", loss)
		}
	}
}

func TestATrustedScreenLosesUnderFivePercentOfNewBugs(t *testing.T) {
	trusted := map[float64]int{}
	const tries = 20
	for _, skill := range []float64{0, 0.7, 2, 3, 6} {
		fresh := simulate(99, 4000, skill)
		for seed := range uint64(tries) {
			seen := simulate(seed, 200, skill)
			cut := calibration.ScreenCut(seen)
			if cut == 0 || !calibration.MeasureScreen(seen).Safe() {
				continue
			}
			trusted[skill]++
			cleared := map[bool]int{}
			for _, o := range fresh {
				if *o.Screen < cut {
					cleared[o.Buggy]++
				}
			}
			if cleared[true] >= 100 || skill >= 3 && cleared[false] < 500 {
				t.Errorf("skill %v, seed %d: of 2000 each, it clears %d bugs and %d clean changes",
					skill, seed, cleared[true], cleared[false])
			}
		}
	}
	if trusted[0] > 0 || trusted[6] < tries-2 {
		t.Errorf("times trusted, by skill: %v", trusted)
	}
}

func TestTheLossIsMeasuredOnBugsThatTheCutDidNotSee(t *testing.T) {
	var seen []calibration.Observation
	for i := range 60 {
		seen = append(seen,
			calibration.Observation{Buggy: true, Fold: i % 5, Screen: new(0.9)},
			calibration.Observation{Fold: i % 5, Screen: new(0.01)})
	}
	if loss := calibration.MeasureScreen(seen); !loss.Safe() {
		t.Errorf("a perfect screen has %+v", loss)
	}
	// The cut of the whole set stays under this bug, but no other case foretells it.
	seen[0].Screen = new(0.05)
	if loss := calibration.MeasureScreen(seen); calibration.ScreenCut(seen) > 0.05 || loss.Lost != 1 || loss.Safe() {
		t.Errorf("the cut is %v, and the loss %+v", calibration.ScreenCut(seen), loss)
	}
}
