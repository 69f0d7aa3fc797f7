package calibration

import "fmt"

// The share of known bugs that a model must find. A trial's bugs are obvious. A calibration's may be
// subtle or wrongly labelled, so it rules out only a model that finds almost none of them.
const minTrialRecall, minCalibrationRecall = 0.5, 0.2

// A Result is how a model did on one labelled change.
type Result struct {
	Buggy bool `json:"buggy"`
	// Confidence is that of the surest finding on the bug or, in a clean change, of the surest
	// finding of all. It is nil if there was none.
	Confidence *int `json:"confidence"`
}

// Add takes one more such finding into account.
func (r *Result) Add(confidence int) {
	if r.Confidence == nil || confidence > *r.Confidence {
		r.Confidence = &confidence
	}
}

// Results keep scores instead of counts, so that they can be read at any threshold.
type Results []Result

// A Tally counts the bugs that were found and the clean changes that were flagged.
type Tally struct{ Bugs, Found, Clean, Flagged int }

// At counts the results that reach a threshold.
func (results Results) At(threshold int) (t Tally) {
	for _, r := range results {
		all, reached := &t.Clean, &t.Flagged
		if r.Buggy {
			all, reached = &t.Bugs, &t.Found
		}
		*all++
		if r.Confidence != nil && *r.Confidence >= threshold {
			*reached++
		}
	}
	return t
}

func (t Tally) String() string {
	return fmt.Sprintf("found %d of %d known bugs and objected to %d of %d correct changes",
		t.Found, t.Bugs, t.Flagged, t.Clean)
}

// weakness says how the results fall short at a threshold, or returns "" if they do not. A model must
// find enough of the bugs, and find them at least twice as readily as it flags clean changes.
//
// It is enough to do so at any higher threshold. At a low one even a good model flags clean changes, but
// a change that passes there would have passed at the higher one too.
func (results Results) weakness(threshold int, minRecall float64) string {
	for at := threshold; at <= 100; at++ {
		t := results.At(at)
		if float64(t.Found) >= minRecall*float64(t.Bugs) && t.Found*t.Clean >= 2*t.Flagged*t.Bugs {
			return ""
		}
	}
	return "when it was tested, it " + results.At(threshold).String()
}

// Weakness says how the calibration shows its model to be too weak at a threshold, or returns "".
func (c Calibration) Weakness(threshold int) string {
	if c.Best() < threshold {
		return "when it was tested, even its surest findings were wrong too often to be reported"
	}
	return c.Results.weakness(threshold, minCalibrationRecall)
}

// Weakness says how the trial shows its model to be too weak at a threshold, or returns "".
func (t Trial) Weakness(threshold int) string { return t.Results.weakness(threshold, minTrialRecall) }
