package review_test

import (
	"maps"
	"slices"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/review"
)

func TestThePromptDigestFollowsEachStage(t *testing.T) {
	base, err := review.Preset("balanced")
	expect.NoError(t, err)
	seen := map[string]string{review.PromptDigest(base): "the default"}
	for stage, change := range map[string]func(*review.Policy){
		"the screen":          func(p *review.Policy) { p.Screen = false },
		"the system prompt":   func(p *review.Policy) { p.Tone = "roast" },
		"the finder's task":   func(p *review.Policy) { p.Passes = []string{"rules"} },
		"the finder's schema": func(p *review.Policy) { p.Quote = "line" },
		"the judge's fix":     func(p *review.Policy) { p.Judge = "fix" },
		"the judge's before":  func(p *review.Policy) { p.Judge = "before" },
	} {
		p := base
		change(&p)
		digest := review.PromptDigest(p)
		equal(t, stage+" has the digest of", seen[digest], "")
		equal(t, stage+" keeps the levers", maps.Equal(review.Levers(p), review.Levers(base)), false)
		seen[digest] = stage
	}
}

func TestSelectionAndOrderAreNotLevers(t *testing.T) {
	base, err := review.Preset("deep")
	expect.NoError(t, err)
	p, err := review.Preset("deep")
	expect.NoError(t, err)
	p.MinConfidence, p.MaxComments, p.Severity, p.FailOn, p.Ignore = 0, 1, nil, "major", []string{"*.py"}
	p.Language = " english"
	slices.Reverse(p.Categories)
	slices.Reverse(p.Passes)
	equal(t, "same levers", maps.Equal(review.Levers(p), review.Levers(base)), true)
	equal(t, "digest", review.PromptDigest(p), review.PromptDigest(base))
}
