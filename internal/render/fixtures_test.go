package render_test

import (
	"io"
	"strings"
	"testing"

	"sotto/models"
)

const marker = `<!-- sotto:v1 {"kind":"finding"} -->`

func finding() models.Finding {
	return models.Finding{
		Path: "cart/total.go", StartLine: 9, EndLine: 10, Severity: models.SeverityMajor, Category: "bug", Confidence: 91,
		Title:       "The loop reads past the end",
		Evidence:    "With `i <= len(items)`, the last pass is out of range.",
		Fix:         "Stop one earlier.",
		Code:        "\tfor i := 0; i <= len(items); i++ {\n\t\tsum += items[i]",
		Suggestion:  "\tfor i := range items {\n\t\tsum += items[i]",
		AlsoAt:      []models.Place{{Path: "cart/tax.go", StartLine: 4, EndLine: 4}},
		Fingerprint: "v1:abc",
	}
}

func report() models.Report {
	return models.Report{
		Model: "small", Verdict: models.VerdictIncomplete, Summary: "1 finding in 2 files.",
		Warnings: []string{"Split this change."},
		Files: []models.FileReport{
			{Path: "cart/total.go", Coverage: models.CoverageReviewed},
			{Path: "cart/tax.go", Coverage: models.CoverageFailed, Reason: models.ReasonModelError, Detail: "timed out"},
			{Path: "go.sum", Coverage: models.CoverageSkipped, Reason: models.ReasonLockfile},
		},
		Findings: []models.Finding{finding()},
		Notes: []models.Finding{{
			Path: "cart/total.go", StartLine: 3, EndLine: 3, Severity: models.SeverityMinor, Category: "performance",
			Title: "The list is copied", Reason: models.ReasonSeverity,
		}},
		Dropped: make([]models.Finding, 2),
		Usage:   models.Usage{Calls: 3, CachedCalls: 1, PromptTokens: 900, OutputTokens: 80, WallSeconds: 3.21},
	}
}

// fataler is what a plain test and a property test have in common.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func written(t fataler, write func(io.Writer) error) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b); err != nil {
		t.Fatalf("write: %v", err)
	}
	return b.String()
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// ticked lets a raw string hold backticks, written as ´.
func ticked(text string) string { return strings.ReplaceAll(text, "´", "`") }
