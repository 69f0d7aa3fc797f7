package eval

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"sotto/chunker"
	"sotto/inference"
	"sotto/models"
	"sotto/review"
)

//go:embed prompts/baseline.txt
var baselinePrompt string

const baselineSchema = `{"type":"object","properties":{"findings":{"type":"array","maxItems":10,` +
	`"items":{"type":"object","properties":{"line":{"type":"integer"},"comment":{"type":"string","maxLength":600}},` +
	`"required":["line","comment"]}}},"required":["findings"]}`

// baseline is the plain approach: one prompt a file, no judge, and the model's own line numbers.
func baseline(ctx context.Context, model review.Model, change models.Change) models.Report {
	var report models.Report
	for _, file := range change.Files {
		if reason, _ := chunker.Skip(ctx, file, chunker.Options{}); reason != "" {
			report.Files = append(report.Files, models.FileReport{
				Path: file.Path, Coverage: models.CoverageSkipped, Reason: reason,
			})
			continue
		}
		read := models.FileReport{Path: file.Path, Coverage: models.CoverageReviewed, Examined: true}
		answer, err := model.Ask(ctx, inference.Request{
			System: baselinePrompt, Prompt: change.Title + "\n\n" + unified(file),
			Schema: json.RawMessage(baselineSchema), MaxTokens: model.Info().Window / 5,
		})
		var list struct {
			Findings []struct {
				Line    int
				Comment string
			}
		}
		if err == nil {
			err = json.Unmarshal([]byte(answer.Text), &list)
		}
		if err != nil {
			read.Coverage = models.CoverageFailed
			read.Reason = models.ReasonModelError
			read.Detail = err.Error()
		}
		report.Files = append(report.Files, read)
		for _, f := range list.Findings {
			report.Findings = append(report.Findings, models.Finding{
				Path: file.Path, StartLine: f.Line, EndLine: f.Line, Severity: models.SeverityMajor, Evidence: f.Comment,
				Confidence: 100, AlsoAt: []models.Place{},
			})
		}
	}
	return report
}

// unified writes a file's change as a diff has it.
func unified(file models.File) string {
	var b strings.Builder
	fmt.Fprintf(&b, "--- a/%s\n+++ b/%[1]s\n", file.Path)
	shift := 0
	for _, h := range file.Hunks {
		if len(h.Lines) == 0 {
			continue
		}
		kinds := map[models.LineKind]int{}
		for _, l := range h.Lines {
			kinds[l.Kind]++
		}
		start, kept := h.Lines[0].Number, kinds[models.LineContext]
		fmt.Fprintf(&b, "@@ -%d,%d +%d,%d @@ %s\n", start-shift, kept+kinds[models.LineRemoved], start,
			kept+kinds[models.LineAdded], h.Section)
		shift += kinds[models.LineAdded] - kinds[models.LineRemoved]
		for _, l := range h.Lines {
			fmt.Fprintf(&b, "%c%s\n", l.Kind, l.Text)
		}
	}
	return strings.ToValidUTF8(b.String(), "\ufffd")
}
