package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"sotto/internal/eval"
	"sotto/internal/eval/export"
	"sotto/internal/feedback/learned"
	"sotto/internal/feedback/outcome"
	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review"
)

// comment stands on line 11 or 12 of a file. Its writers resolved it, so it is
// accepted if its line was changed, and rejected if that was kept.
func comment(path string, line int, fate outcome.Fate) outcome.Comment {
	return outcome.Comment{
		Fate: fate, Resolved: true, Commit: "c1",
		Patch: fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n@@ -10,1 +10,3 @@\n start()\n+step(11)\n+step(12)\n", path),
		Finding: models.Finding{
			Path: path, StartLine: line, EndLine: line, Code: fmt.Sprintf("step(%d)", line), Fingerprint: fmt.Sprint(path, line),
			Title: fmt.Sprintf("Claim on %s:%d", path, line), Severity: models.SeverityMajor, Category: "bug",
		},
	}
}

func record() export.Feedback {
	gone := comment("gone.go", 11, outcome.Changed)
	gone.Patch = ""
	pull := outcome.Pull{
		Repository: "gitea/a/b", Number: 7, Title: "Add steps",
		Threads: []outcome.Thread{{Path: "discussed.go"}}, Comments: []outcome.Comment{
			comment("two.go", 11, outcome.Changed), comment("two.go", 12, outcome.Changed),
			comment("mixed.py", 11, outcome.Kept), comment("mixed.py", 12, outcome.Changed),
			comment("clean.go", 11, outcome.Kept), comment("discussed.go", 11, outcome.Kept),
			comment("unknown.go", 11, outcome.Unknown), gone, comment("removed.go", 11, outcome.Changed),
		},
	}
	removed, _ := learned.FromComment(pull, pull.Comments[len(pull.Comments)-1])
	return export.Feedback{Pulls: []outcome.Pull{pull}, Removed: []string{removed.ID}}
}

func TestCasesLoadAndClaimNoMoreThanPeopleSaid(t *testing.T) {
	cases, counts := record().Cases()
	var file bytes.Buffer
	expect.NoError(t, eval.Write(&file, cases))
	cases, err := eval.Read(&file, "")
	expect.NoError(t, err)
	var got []string
	for _, c := range cases {
		got = append(got, fmt.Sprint(c.ID, " ", c.Language, " ", c.Expected))
	}
	expect.Equal(t, "cases", got, []string{
		"gitea/a/b#7-1 go [{two.go 11 11 Claim on two.go:11 } {two.go 12 12 Claim on two.go:12 }]",
		"gitea/a/b#7-2 python [{mixed.py 12 12 Claim on mixed.py:12 }]",
		"gitea/a/b#7-3 go []",
	})
	expect.Equal(t, "counts", counts, export.Counts{Positive: 2, Negative: 1, LeftOut: 5})
}

func TestTrainingHoldsTheJudgesPromptAndPeoplesGrade(t *testing.T) {
	policy, err := review.Preset("deep")
	expect.NoError(t, err)
	var file strings.Builder
	counts, err := record().WriteTraining(t.Context(), &file, policy, 8192)
	expect.NoError(t, err)
	expect.Equal(t, "counts", counts, export.Counts{Positive: 3, Negative: 3, LeftOut: 3})
	var got []string
	for line := range strings.Lines(file.String()) {
		var chat struct {
			Messages []struct{ Role, Content string }
		}
		expect.NoError(t, json.Unmarshal([]byte(line), &chat))
		m := chat.Messages
		expect.Equal(t, "roles", []string{m[0].Role, m[1].Role, m[2].Role}, []string{"system", "user", "assistant"})
		shown, claim, _ := strings.Cut(m[1].Content, "> Claim on ")
		expect.Equal(t, "the title and the diff", strings.Contains(shown, "> Add steps") &&
			strings.Contains(shown, "12 + step(12)"), true)
		got = append(got, strings.Fields(claim)[0]+" "+m[2].Content)
	}
	expect.Equal(t, "grades", got, []string{
		"two.go:11 9", "two.go:12 9", "mixed.py:11 0", "mixed.py:12 9", "clean.go:11 0", "discussed.go:11 0",
	})
}
