package review_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"sotto/inference"
	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review"
)

// failing fails a stage's calls that have some text.
func failing(stage, text string, err error) func(inference.Request) error {
	return func(req inference.Request) error {
		if stageOf(req) == stage && strings.Contains(req.Prompt, text) {
			return err
		}
		return nil
	}
}

func TestAFailedChunkKeepsTheOthers(t *testing.T) {
	for stage, want := range map[string][2]string{
		screen: {"a.go failed model_error, b.go reviewed", "b.go:1"},
		finder: {"a.go failed model_error, b.go reviewed", "b.go:1"},
		judge:  {"a.go partial model_error, b.go reviewed", "b.go:1, a.go:1 unjudged"},
	} {
		model := claiming(claim{Quote: "pay(x)"}, claim{Quote: "step(1)"})
		model.fail = failing(stage, "pay(x)", inference.ErrUnavailable)
		in := input(edit("a.go", 1, "+pay(x)"), steps("b.go", 1))
		in.Policy.Screen = true
		r := runWith(t, screening(model), apart(in))
		equal(t, stage, [2]string{coverage(r), placements(r)}, want)
		equal(t, "complete", r.Complete, false)
		expect.Contains(t, r.Files[0].Detail, inference.ErrUnavailable.Error())
	}

	model := claiming(claim{Quote: "step(1)"})
	model.fail = failing(finder, "step(2000)", inference.ErrBadAnswer)
	r := run(t, model, input(steps("long.go", 2000)))
	equal(t, "in one file", [2]string{coverage(r), placements(r)}, [2]string{"long.go partial model_error", "long.go:1"})
}

func TestAFailureNeverReadsAsClean(t *testing.T) {
	r := run(t, &fake{answers: map[string]inference.Answer{finder: {Text: "Looks good!"}}}, input(steps("a.go", 1)))
	equal(t, "files", coverage(r), "a.go failed model_error")
	expect.Contains(t, r.Summary, "Incomplete")
	lacks(t, r.Summary, "No findings")
}

func TestAnOverflowIsSplitAtMostTwice(t *testing.T) {
	for fits, want := range map[int][3]string{
		8: {"screen 0, finder 3, judge 1", "a.go reviewed", "a.go:16"},
		4: {"screen 0, finder 7, judge 1", "a.go reviewed", "a.go:16"},
		2: {"screen 0, finder 7, judge 0", "a.go failed model_error", ""},
	} {
		model := claiming(claim{Quote: "step(16)"})
		model.fail = func(req inference.Request) error {
			if stageOf(req) == finder && strings.Count(req.Prompt, "step(") > fits+1 {
				return inference.ErrOverflow
			}
			return nil
		}
		r := run(t, model, input(steps("a.go", 16)))
		equal(t, "outcome", [3]string{model.counts(), coverage(r), placements(r)}, want)
	}
}

func TestAnInterruptedReviewReportsWhatFinished(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reviewer := review.Reviewer{Model: claiming(claim{Quote: "step(1)"}), Progress: func(p review.Progress) {
		if p.FileDone {
			cancel()
		}
	}}
	r, err := reviewer.Review(ctx, apart(input(steps("a.go", 1), steps("b.go", 1))))
	expect.NoError(t, err)
	equal(
		t,
		"outcome",
		[2]string{coverage(r), placements(r)},
		[2]string{"a.go reviewed, b.go failed interrupted", "a.go:1"},
	)
}

func TestAnOverlongLineLeavesItsFilePartial(t *testing.T) {
	file := steps("a.go", 200)
	file.Hunks[0].Lines[0].Text = strings.Repeat("word + ", 4000)
	equal(t, "files", coverage(run(t, claiming(), input(file))), "a.go partial long_line")
}

func TestAReviewThatCannotStart(t *testing.T) {
	_, err := review.Reviewer{Model: &fake{info: inference.Info{Window: 300}}}.Review(t.Context(), input(steps("a.go", 1)))
	equal(t, "ErrWindow", errors.Is(err, review.ErrWindow), true)
	_, err = review.Reviewer{}.Review(t.Context(), input())
	equal(t, "refused with no model", err != nil, true)

	in := input()
	p := &in.Policy
	p.MinConfidence, p.Tone, p.Severity, p.Ignore, p.Allow = 101, "rude", []models.Severity{"huge"}, []string{"[a"},
		[]review.Allowance{{}}
	_, err = review.Reviewer{Model: claiming()}.Review(t.Context(), in)
	equal(t, "refused with a bad policy", err != nil, true)
	expect.Contains(t, err.Error(), "min_confidence: 101", `tone: "rude"`, `severity: "huge"`, `ignore: "[a"`, "allow: ")
}
