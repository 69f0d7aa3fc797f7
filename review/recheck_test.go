package review_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"sotto/inference"
	"sotto/internal/source/related"
	"sotto/internal/source/syntax"
	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review"
)

// A checkout is the files after a change, as a chunker.Source.
type checkout struct{ tree }

func (checkout) ReadOldFile(context.Context, string) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

func (checkout) Functions(context.Context, models.File) ([][2]int, error) { return nil, nil }

// firstReview returns a change that divides by zero, and the finding on it as an earlier one.
func firstReview(t *testing.T) (review.Input, review.Earlier) {
	t.Helper()
	in := input(edit("a.py", 1, "+mean = total / count"))
	in.Policy.FailOn = models.SeverityMajor
	f := run(t, claiming(claim{Quote: "mean = total / count", Title: "Division by zero"}), in).Findings[0]
	return in, review.Earlier{Finding: f, CurrentPlaces: []review.FollowedPlace{{Place: f.Place()}}}
}

func judging(digit string) *fake {
	return &fake{answers: map[string]inference.Answer{judge: {Text: digit}}}
}

func TestOnlyTheJudgeCanFindAnEarlierFindingFixed(t *testing.T) {
	down := &fake{fail: func(inference.Request) error { return inference.ErrUnavailable }}
	for name, c := range map[string]struct {
		edited bool
		model  *fake
		want   string
	}{
		"it is gone":            {true, judging("3"), "pass: 1 fixed, 0 open, 0 gaps, 1 calls"},
		"the judge cannot tell": {true, judging("4"), "fail: 0 fixed, 1 open, 0 gaps, 1 calls"},
		"the judge is down":     {true, down, "fail: 0 fixed, 1 open, 1 gaps, 1 calls"},
		"nothing was edited":    {false, judging("0"), "fail: 0 fixed, 1 open, 0 gaps, 0 calls"},
	} {
		t.Run(name, func(t *testing.T) {
			in, earlier := firstReview(t)
			if c.edited {
				const now = "mean = total / max(count, 1)"
				in.Change.Files, in.Source = []models.File{edit("a.py", 1, "+"+now)}, checkout{tree{"a.py": now + "\n"}}
				earlier.EditsSince = []models.File{edit("a.py", 1, "-"+earlier.Code, "+"+now)}
				earlier.CurrentPlaces[0].Rewritten, earlier.CurrentPlaces[0].FileChanged = true, true
			}
			silent, all := run(t, claiming(), in), []review.Earlier{earlier}
			r := review.Conclude(review.Reviewer{Model: c.model}.Recheck(t.Context(), silent, in, all), in, all)
			got := fmt.Sprintf("%s: %d fixed, %d open, %d gaps, %d calls",
				r.Verdict, len(r.Fixed), len(r.Earlier), len(r.Gaps), r.Usage.Calls-silent.Usage.Calls)
			equal(t, "result", got, c.want)
			if c.edited {
				expect.Contains(t, c.model.shown(judge, ""), "> Division by zero", "1 + mean = total / max(count, 1)")
			}
		})
	}
}

func TestAnEditInAMethodThatAFindingCallsIsJudged(t *testing.T) {
	const code = "class Cart:\n    def count(self):\n        return 1\n    def other(self):\n        return 1\n"
	for line, want := range map[int]int{3: 1, 5: 0} {
		in, earlier := firstReview(t)
		earlier.Code = "mean = total / cart.count()"
		earlier.EditsSince = []models.File{edit("b.py", line, "-        return 0", "+        return 1")}
		in.Source = related.NewSource(checkout{tree{"a.py": earlier.Code, "b.py": code}}, syntax.NewParser(""))
		r := review.Reviewer{Model: judging("0")}.Recheck(t.Context(), run(t, claiming(), in), in, []review.Earlier{earlier})
		equal(t, fmt.Sprint("fixed by an edit to line ", line), len(r.Fixed), want)
	}
}

func TestADismissalCoversARewordingOnlyIfTheJudgeAgrees(t *testing.T) {
	for digit, want := range map[string]string{"7": "a.py:1 dismissed", "6": "a.py:1"} {
		in, earlier := firstReview(t)
		earlier.State = review.StateIgnored
		all := []review.Earlier{earlier}
		reworded := run(t, claiming(claim{Quote: earlier.Code, Title: "Crashes on an empty list"}), in)
		rechecked := review.Reviewer{Model: judging(digit)}.Recheck(t.Context(), reworded, in, all)
		equal(t, "with a grade of "+digit, placements(review.Conclude(rechecked, in, all)), want)
	}
}

func TestADismissalHoldsThroughSimilarWordsOnTheSameCode(t *testing.T) {
	at := models.Place{Path: "a.py", StartLine: 2, EndLine: 2}
	finding := func(title, evidence string) models.Finding {
		return models.Finding{
			Path: at.Path, StartLine: 2, EndLine: 2, Code: `query = "SELECT id WHERE name = '" + name + "'"`,
			Title: title, Evidence: evidence, Category: "security", Severity: models.SeverityCritical,
		}
	}
	dismissed := review.Earlier{
		Finding: finding("SQL Injection Risk", "The query does not handle cases where the product name contains special "+
			"characters or spaces, which could lead to SQL injection attacks."),
		State: review.StateIgnored, CurrentPlaces: []review.FollowedPlace{{Place: at}},
	}
	dismissed.ID = "0123abcd"
	for title, c := range map[string]struct {
		evidence string
		open     int
	}{
		"SQL Injection Vulnerability": {"The query does not handle cases where the input string is not properly escaped, " +
			"which could lead to SQL injection attacks.", 0},
		"Hidden rows are exposed": {
			"The query does not handle cases where a product is private, which could lead to leaks.",
			1,
		},
	} {
		r := models.Report{Findings: []models.Finding{finding(title, c.evidence)}}
		equal(t, title, len(review.Conclude(r, input(), []review.Earlier{dismissed}).Open()), c.open)
	}
}
