package render_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"sotto/internal/render"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

func text(t fataler, r models.Report, opts render.Options) string {
	t.Helper()
	return written(t, func(w io.Writer) error { return render.Text(w, r, opts) })
}

func TestText(t *testing.T) {
	want := ticked(`cart/total.go:9-10  major  bug, confidence 91
  The loop reads past the end

     9 |     for i := 0; i <= len(items); i++ {
    10 |         sum += items[i]

  Evidence: With ´i <= len(items)´, the last pass is out of range.
  Fix:      Stop one earlier.
  Also at:  cart/tax.go:4

  Suggested change:
    -     for i := 0; i <= len(items); i++ {
    -         sum += items[i]
    +     for i := range items {
    +         sum += items[i]

Notes
  cart/total.go:3  minor
    The list is copied

Not read in full
  failed, model error (timed out):
    cart/tax.go

Skipped
  lockfile:
    go.sum

Warning: Split this change.
Verdict: incomplete. 1 finding in 2 files.
2 candidates dropped; the JSON report says why.
3 calls to small (uncalibrated), 1 answer from the cache, 900 tokens in and 80 out, 3.2 s.
`)
	equal(t, text(t, report(), render.Options{}), want)

	coloured := text(t, report(), render.Options{Color: true})
	expect.Contains(t, coloured, "\x1b[1;33mmajor\x1b[0m")
	equal(t, ansi.Strip(coloured), want)
}

func TestCleanReportIsOneLine(t *testing.T) {
	r := models.Report{
		Complete: true, Summary: "No findings.", Files: []models.FileReport{{Coverage: models.CoverageReviewed}},
	}
	equal(t, text(t, r, render.Options{}), "No findings.\n")
}

func TestEveryFormatShowsTheVerdict(t *testing.T) {
	for _, verdict := range []models.Verdict{models.VerdictPass, models.VerdictFail, models.VerdictIncomplete} {
		r := models.Report{Verdict: verdict}
		expect.Contains(t, text(t, r, render.Options{}), "Verdict: "+string(verdict))
		expect.Contains(t, written(t, func(w io.Writer) error { return render.Markdown(w, r) }), "Verdict: "+string(verdict))
		expect.Contains(t, render.Summary{Report: r}.Body(0), "Verdict: "+string(verdict))
		expect.Contains(t, written(t, func(w io.Writer) error { return render.SARIF(w, r, "1") }),
			`"verdict": "`+string(verdict))
	}
}

func TestWarningsStandBesideTheSummary(t *testing.T) {
	r := models.Report{Complete: true, Summary: "0 findings.", Warnings: []string{"The model is too weak."}}
	const quoted = "\n\n0 findings.\n\n> **Warning:** The model is too weak."
	equal(t, text(t, r, render.Options{}), "Warning: The model is too weak.\n0 findings.\n")
	equal(t, written(t, func(w io.Writer) error { return render.Markdown(w, r) }), "## sotto review"+quoted+"\n")
	equal(t, render.Summary{Head: "abc", Report: r}.Body(0), "### sotto review of `abc`"+quoted)
}

func TestUnknownReasonsAreShown(t *testing.T) {
	r := models.Report{Files: []models.FileReport{
		{Path: "a", Coverage: models.CoverageFailed, Reason: "out_of_time"}, {
			Path: "b", Coverage: models.CoverageSkipped,
			Reason: "seen_before",
		},
	}, Notes: []models.Finding{{Path: "c", Title: "A note", Reason: "brand_new"}}}
	for _, got := range []string{
		text(t, r, render.Options{}),
		written(t, func(w io.Writer) error { return render.SARIF(w, r, "1") }),
		render.Summary{Report: r}.Body(0),
	} {
		expect.Contains(t, got, "failed, out of time", "seen before", "A note")
	}
}

func TestLongListsOfSkippedFilesAreGrouped(t *testing.T) {
	r := models.Report{Complete: true}
	for i := range 300 {
		r.Files = append(r.Files, models.FileReport{
			Path: fmt.Sprint("v/", i), Coverage: models.CoverageSkipped, Reason: models.ReasonVendored,
		})
	}
	equal(t, text(t, r, render.Options{}),
		"Skipped\n  vendored:\n    v/0\n    v/1\n    v/2\n    v/3\n    v/4\n    and 295 more\n\n")
}

func TestProseWrapsToTheWidth(t *testing.T) {
	for _, prose := range []string{strings.Repeat("many words ", 30), strings.Repeat("配列の範囲外", 30)} {
		f := models.Finding{Path: "a", Title: prose, Evidence: prose}
		for line := range strings.Lines(text(t, models.Report{Findings: []models.Finding{f}},
			render.Options{Width: 40, Color: true})) {
			if ansi.StringWidth(line) > 40 {
				t.Errorf("too wide: %q", line)
			}
		}
	}
}

func TestPlain(t *testing.T) {
	for in, want := range map[string]string{
		" two\r\n\tlines ":     "two lines",
		"\x1b[2Jgone\a":        `\x1b[2Jgone\x07`,
		"\u009b1m \u202eevil":  `\u009b1m \u202eevil`,
		"caf\xe9":              "caf\ufffd",
		"می\u200cخواهم\u200f.": "می\u200cخواهم.",
	} {
		equal(t, render.Plain(in), want)
	}
}

func TestPlans(t *testing.T) {
	p := models.Plan{
		Summary: "1 file to review.", Budget: 2000, Complete: true,
		Files: []models.PlannedFile{
			{FileReport: models.FileReport{
				Path: "a.go", Status: models.StatusAdded, Coverage: models.CoverageReviewed,
			}, Added: []int{1, 2}},
			{FileReport: models.FileReport{
				Path: "b.png", Status: models.StatusModified, Coverage: models.CoverageSkipped, Reason: models.ReasonBinary,
			}},
		},
		Chunks: []models.PlannedChunk{{Path: "a.go", Tokens: 12, Text: "1 +one\n2 +```\n"}},
	}
	equal(
		t,
		written(t, func(w io.Writer) error { return render.PlanText(w, p, render.Options{}) }),
		ticked(`Chunk 1 of 1, 12 tokens: a.go
  1 +one
  2 +´´´

Files
  a.go  added, 2 added lines: to be reviewed
  b.png  modified, 0 added lines: skipped, binary

1 file to review.
A chunk may have 2000 tokens.
`),
	)
	expect.Contains(t, written(t, func(w io.Writer) error { return render.PlanMarkdown(w, p) }),
		"- `b.png`: modified, 0 added lines: skipped, binary\n", "12 tokens: `a.go`\n\n````\n1 +one\n2 +```\n````\n")
}

func TestWriteErrorsAreReturned(t *testing.T) {
	_, closed := io.Pipe()
	closed.Close()
	for i, err := range []error{
		render.Text(closed, report(), render.Options{}), render.PlanText(closed, models.Plan{}, render.Options{}),
		render.Markdown(closed, report()), render.PlanMarkdown(closed, models.Plan{}),
		render.JSON(closed, report()), render.SARIF(closed, report(), "1"),
	} {
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("writer %d returned %v", i, err)
		}
	}
}
