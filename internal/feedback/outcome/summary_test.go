package outcome_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"sotto/internal/feedback/outcome"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

// comments returns n of them by the model "m", of which the first were acted on.
func comments(acted, n, confidence, threshold int) []outcome.Comment {
	all := make([]outcome.Comment, n)
	for i := range all {
		all[i] = outcome.Comment{
			Model: "m", Threshold: threshold, Fate: outcome.Kept,
			Finding: models.Finding{Category: "bug", Confidence: confidence},
		}
		if i < acted {
			all[i].Fate = outcome.Changed
		}
	}
	return all
}

func TestActedOnAndRejected(t *testing.T) {
	for name, c := range map[string]struct {
		outcome.Comment
		acted, rejected bool
	}{
		"changed":              {outcome.Comment{Fate: outcome.Changed}, true, false},
		"changed and resolved": {outcome.Comment{Fate: outcome.Changed, Resolved: true}, true, false},
		"changed but ignored":  {outcome.Comment{Fate: outcome.Changed, Ignored: true}, false, true},
		"left alone":           {outcome.Comment{Fate: outcome.Kept, Up: 1, Down: 1}, false, false},
		"resolved and kept":    {outcome.Comment{Fate: outcome.Kept, Resolved: true}, false, true},
		"resolved and unknown": {outcome.Comment{Fate: outcome.Unknown, Resolved: true}, false, false},
		"left for later":       {outcome.Comment{Fate: outcome.Kept, Resolved: true, Up: 1}, false, false},
		"thumbs down":          {outcome.Comment{Fate: outcome.Kept, Up: 1, Down: 2}, false, true},
	} {
		expect.Equal(t, name, []bool{c.ActedOn(), c.Rejected()}, []bool{c.acted, c.rejected})
	}
}

func TestSummarizeGroups(t *testing.T) {
	sunday := time.Date(2026, 1, 4, 23, 0, 0, 0, time.UTC)
	s := outcome.Summarize([]outcome.Pull{
		{
			Repository: "gitea/o/b", Merged: sunday,
			Comments: append(comments(1, 2, 100, 80), outcome.Comment{Fate: outcome.Unknown}),
		},
		{
			Repository: "gitea/o/a", Merged: sunday.Add(time.Hour), Comments: comments(0, 1, 85, 80),
			Threads: []outcome.Thread{{Raised: true}, {}},
		},
	}, outcome.DefaultGoal)
	counts := func(groups []outcome.Group) (all []any) {
		for _, g := range groups {
			all = append(all, g.Name, g.Acted, g.Comments)
		}
		return all
	}
	expect.Equal(t, "all", []any{
		s.All.Acted, s.All.Comments, s.Unknown, s.All.MeanConfidence, s.Recall.Rate.Value,
	}, []any{1, 3, 1, 95.0, 0.5})
	expect.Equal(t, "weeks", counts(s.Weeks), []any{"2025-12-29", 1, 2, "2026-01-05", 0, 1})
	expect.Equal(t, "repositories", counts(s.Repositories), []any{"gitea/o/a", 0, 1, "gitea/o/b", 1, 2})
	expect.Equal(t, "confidences", counts(s.Confidences), []any{"80-89", 0, 1, "90-100", 1, 2})
	expect.Equal(t, "models and categories", counts(slices.Concat(s.Models, s.Categories)), []any{"m", 1, 3, "bug", 1, 3})

	empty := outcome.Summarize(nil, outcome.DefaultGoal)
	expect.Equal(t, "no data", []any{empty.All.Rate == nil, empty.Weeks, empty.Recommendation.Verdict},
		[]any{true, []outcome.Group{}, outcome.TooLittleData})
}

func TestRecommendsAThreshold(t *testing.T) {
	other := comments(1, 1, 90, 80)
	other[0].Model = "newer"
	for name, c := range map[string]struct {
		comments []outcome.Comment
		verdict  outcome.Verdict
		says     string
	}{
		"too few": {comments(29, 29, 90, 80), outcome.TooLittleData, "there are 29"},
		"higher": {
			slices.Concat(comments(5, 30, 80, 80), comments(36, 40, 90, 80)), outcome.Recommended,
			"to 85: there, 36 of 40",
		},
		"never below": {comments(40, 40, 90, 78), outcome.Recommended, "Nothing is known below 78"},
		"not sure":    {comments(21, 30, 90, 80), outcome.Recommended, "reaches below the goal"},
		"out of reach": {
			slices.Concat(comments(10, 40, 80, 80), comments(5, 5, 100, 80)), outcome.NotReached,
			"15 of 45",
		},
		"briefly lower": {
			slices.Concat(comments(0, 3, 50, 50), comments(90, 100, 90, 80)),
			outcome.Recommended, "to 80:",
		},
		"after a new model": {slices.Concat(comments(40, 40, 90, 80), other), outcome.TooLittleData, "there are 1."},
	} {
		r := outcome.Summarize([]outcome.Pull{{Comments: c.comments}}, outcome.DefaultGoal).Recommendation
		if r.Verdict != c.verdict || !strings.Contains(r.Advice, c.says) ||
			(r.Threshold != nil) != (c.verdict == outcome.Recommended) {
			t.Errorf("%s: got %s: %s", name, r.Verdict, r.Advice)
		}
	}
}
