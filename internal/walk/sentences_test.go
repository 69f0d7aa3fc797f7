package walk

import (
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

func TestBrief(t *testing.T) {
	for text, want := range map[string]string{
		"One.\nTwo! Three? Four.":                          "One. Two! Three?",
		"It calls a.b(), e.g. with 1.5 (i.e. Half). B. C.": "It calls a.b(), e.g. with 1.5 (i.e. Half). B. C.",
		"Use `x. Y. z` or a ? b : c. two. (Three.) Four.":  "Use `x. Y. z` or a ? b : c. two. (Three.)",
		"A, etc. and f(x...) too. B, etc. C. D.":           "A, etc. and f(x...) too. B, etc. C.",
		"一。二。三。四。":                                         "一。二。三。",
		"No stop":                                          "No stop",
		"Whole. " + strings.Repeat("on ", 200):             "Whole.",
		strings.Repeat("é", 900):                           strings.Repeat("é", maxRunes) + "…",
	} {
		expect.Equal(t, text, firstSentences(text), want)
	}
}
