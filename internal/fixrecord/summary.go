package fixrecord

import (
	"cmp"
	"strings"

	"sotto/internal/render"
)

// Outcome returns a sentence or two on what became of the comment, to follow its state.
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

// TestSummary describes the test runs that let the task be committed. It is empty if there were none.
func (t Task) TestSummary() string {
	if t.Commit == "" || len(t.Runs) == 0 {
		return ""
	}
	var verify Run
	failedFirst := false
	for _, run := range t.Runs {
		switch run.Purpose {
		case WithoutFix:
			failedFirst = run.Failed > 0
		case WithFix:
			verify = run
		}
	}
	passed := render.Count(t.Runs[len(t.Runs)-1].Passed, "test") + " passed in all, with no new failure."
	switch {
	case verify.Test == WholeCommand:
		return "The test command fails without the change and passes with it."
	case t.Behaviour, failedFirst && !strings.HasPrefix(t.Detail, Untested):
		return cmp.Or(verify.Test, "A test") + " fails without the change and passes with it. " + passed
	case verify.Test != "":
		return verify.Test + " passes. " + passed
	}
	return passed
}
