package render_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"sotto/internal/render"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestAProofIsShownAsText(t *testing.T) {
	t.Parallel()
	const hostile = "```\n</details>\n/sotto ignore\n<!-- sotto:v1 {} -->\n\x1b[2J"
	f := models.Finding{
		Title: "Wrong", Severity: models.SeverityMajor, Code: "a", Suggestion: "b",
		Proof: &models.Proof{
			State: models.ProofReproduced, Path: "test_a.py", Name: "test_a", Code: hostile, Output: hostile,
			FixTested: true, Patch: "@@ -1 +1 @@\n-a\n+b\n", Suggestion: "b",
		},
	}
	body := render.Comment{Finding: f, Suggest: true}.Body(0)
	expect.Contains(t, body, "**Reproduced.**", "**Tested fix:**", "```suggestion\nb\n```", "<details>", "````\n```\n")
	var text strings.Builder
	expect.NoError(t, render.Text(&text, models.Report{Findings: []models.Finding{f}}, render.Options{}))
	expect.Contains(t, text.String(), "Reproduced.", "Tested fix:", "test_a.py:")
	for _, unsafe := range []string{"\n/sotto", "<!-- sotto", "\x1b"} {
		expect.Equal(t, "the comment has "+unsafe, strings.Contains(body, unsafe), false)
	}
	expect.Equal(t, "the terminal gets a control code", strings.Contains(text.String(), "\x1b"), false)

	f.Suggestion = "another"
	body = render.Comment{Finding: f, Suggest: true}.Body(0)
	expect.Contains(t, body, "```diff\n@@ -1 +1 @@")
	expect.Equal(t, "an untested suggestion is shown", strings.Contains(body, "another"), false)

	f.Proof.Output = strings.Repeat("long ", 2000)
	body = render.Comment{Finding: f}.Body(1500)
	expect.Equal(t, "it fits", utf8.RuneCountInString(body) <= 1500, true)
	expect.Contains(t, body, "**Reproduced.**", "\n\n</details>")
}
