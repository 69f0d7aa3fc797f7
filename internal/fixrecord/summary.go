package fixrecord

import (
	"fmt"
	"strings"
)

// Outcome says what became of the comment, after its state.
func (t Task) Outcome() string {
	if t.State == Discussion && t.Detail == "" {
		return "It was taken for " + map[string]string{
			"question": "a question", "suggestion": "an optional suggestion", "nit": "a nit", "out_of_scope": "out of scope",
		}[t.Class] + ", so nothing was changed."
	}
	summary := ""
	if t.Commit != "" && t.Summary != "" {
		summary = strings.TrimSuffix(strings.TrimSpace(t.Summary), ".") + "."
	}
	return strings.Join(strings.Fields(summary+" "+t.Detail), " ")
}

// TestSummary says what sotto itself saw of the last, passing, attempt. It is empty if there was none.
func (t Task) TestSummary() string {
	if t.Commit == "" || len(t.Runs) == 0 {
		return ""
	}
	var verify Run
	for _, run := range t.Runs {
		if run.Purpose == "verify" {
			verify = run
		}
	}
	n, noun := t.Runs[len(t.Runs)-1].Passed, "tests"
	if n == 1 {
		noun = "test"
	}
	passed := fmt.Sprintf("%d %s passed in all, with no new failure.", n, noun)
	switch {
	case t.Behaviour:
		return verify.Test + " fails without the change and passes with it. " + passed
	case verify.Test != "":
		return verify.Test + " passes. " + passed
	}
	return passed
}
