package review_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"sotto/inference"
	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review/internal/proposal"
)

// Whatever the finder says, the review is complete only if all of it was understood, lists each
// claim once, and a comment stands on the file's own lines.
func FuzzFindings(f *testing.F) {
	for _, c := range []claim{
		{Quote: "return price - tax", Title: "Wrong sign", Suggestion: "return price + tax", Line: 9},
		{Quote: "-    check(price)", Evidence: strings.Repeat("é. ", 200), Line: -1},
		{Quote: "```\n9 + return price - tax\n```", Title: "`tax` is undefined", Suggestion: "```"},
		{Quote: "elsewhere()", Title: "Not here"},
		{Quote: "log(price)", Title: strings.Repeat(" ", 120)},
		{},
	} {
		c.Category, c.Severity = "bug", models.SeverityMajor
		text, err := json.Marshal(map[string]any{"findings": []claim{c, c}})
		expect.NoError(f, err)
		f.Add(string(text))
	}
	f.Add(`{"findings":[{"line":1e99}]}`)
	f.Add(`{"findings":`)
	in := input(edit("cart.py", 7, " def total(price, tax):", "-    check(price)", "     log(price)",
		"-    return price + tax", "+    return price - tax"))
	in.Policy.Refute = true
	source := []string{"def total(price, tax):", "    log(price)", "    return price - tax"}
	f.Fuzz(func(t *testing.T, text string) {
		report := run(t, &fake{answers: map[string]inference.Answer{finder: {Text: text}}}, in)
		claims, err := proposal.Parse(text)
		equal(t, "complete", report.Complete, err == nil)
		all := slices.Concat(report.Findings, report.Notes, report.Dropped)
		equal(t, "findings", len(all), len(claims))
		for i, found := range all {
			equal(t, "is a comment", found.Reason == "", i < len(report.Findings))
			equal(t, "valid UTF-8", utf8.ValidString(found.Title+found.Evidence+found.Fix+found.Suggestion), true)
			lineless := found.StartLine == 0 && found.Reason != models.ReasonMerged
			equal(t, "unanchored", lineless, found.Reason == models.ReasonUnanchored)
			equal(t, "has a fingerprint", strings.HasPrefix(found.Fingerprint, "v1:"), true)
			if found.StartLine != 0 {
				equal(t, "code", found.Code, strings.Join(source[found.StartLine-7:found.EndLine-6], "\n"))
			}
		}
	})
}
