package eval

import (
	"context"
	"fmt"
	"slices"

	"sotto/internal/calibration"
	"sotto/models"
	"sotto/review"
)

// TrialCases returns the built-in cases of a model's trial: six bugs of different kinds, in four
// languages, and their clean twins. Each is plain from the few lines that the model is shown.
func TrialCases() ([]Case, error) {
	pairs := []string{
		"p-577c79", // Python: a discount is added
		"p-3c032d", // Python: SQL injection
		"p-467ce6", // Go: a write to a nil map
		"p-573bbf", // Go: a mutex that is never unlocked
		"p-96596f", // Java: an index past the end
		"p-1fd581", // JavaScript: an inverted check of funds
	}
	cases, err := Textbook()
	return slices.DeleteFunc(cases, func(c Case) bool { return !slices.Contains(pairs, c.Pair) }), err
}

// Trial reviews the trial's cases with a model, uncalibrated and under calibration.TrialPolicy. It stops
// at the first case that fails, because a failed call says nothing about how well the model reviews.
func (r Runner) Trial(ctx context.Context, model review.Model) (calibration.Results, error) {
	cases, err := TrialCases()
	if err != nil {
		return nil, fmt.Errorf("read the built-in cases: %w", err)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	progress := r.Progress
	r.Progress = func(stage string, done, total int, last Result) {
		if last.Error != "" {
			stop(fmt.Errorf("case %d of %d: %s", done, total, last.Error))
			total = done // A progress line ends when it reaches the total.
		}
		if progress != nil {
			progress(stage, done, total, last)
		}
	}
	policy := calibration.TrialPolicy()
	reviewed, err := r.run(ctx, Arm{
		Name:     "trying " + model.Info().Model,
		Reviewer: review.Reviewer{Model: model},
		Policy:   func(string) review.Policy { return policy },
	}.withoutChecks(), cases)
	if err != nil {
		return nil, context.Cause(ctx)
	}
	results := make(calibration.Results, len(reviewed))
	for i, result := range reviewed {
		results[i] = trialResult(result, policy.Severity)
	}
	return results, nil
}

// trialResult considers every finding that the judge scored, whatever the threshold. It ignores those whose
// severity is too low for a comment.
func trialResult(r Result, severities []models.Severity) calibration.Result {
	result := calibration.Result{Buggy: len(r.Defects) > 0}
	for _, f := range slices.Concat(r.Findings, r.Others) {
		if f.Scores != nil && slices.Contains(severities, f.Severity) && (r.onDefect(f) || !result.Buggy) {
			result.Add(f.Confidence)
		}
	}
	return result
}
