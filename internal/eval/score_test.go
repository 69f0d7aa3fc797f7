package eval

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sotto/internal/estimate"
	"sotto/models"
)

func defectAt(start, end int) Defect { return Defect{Path: "a", StartLine: start, EndLine: end} }

func findingAt(start, end, confidence int) models.Finding {
	return models.Finding{
		Path: "a", StartLine: start, EndLine: end, Confidence: confidence,
		Scores: &models.Scores{Judge: float64(confidence) / 100},
	}
}

func TestEachDefectIsMatchedOnce(t *testing.T) {
	at := func(start, end int) models.Finding { return findingAt(start, end, 90) }
	merged := at(1, 1)
	merged.AlsoAt = []models.Place{{Path: "a", StartLine: 9, EndLine: 9}}
	for name, c := range map[string]struct {
		defects  []Defect
		findings []models.Finding
		want     []int
	}{
		"ends count":         {[]Defect{defectAt(3, 5)}, []models.Finding{at(1, 2), at(6, 6), at(5, 8)}, []int{2}},
		"another file":       {[]Defect{{Path: "b", StartLine: 1, EndLine: 1}}, []models.Finding{at(1, 1)}, []int{-1}},
		"two on one defect":  {[]Defect{defectAt(3, 5)}, []models.Finding{at(3, 3), at(4, 4)}, []int{0}},
		"one on two defects": {[]Defect{defectAt(1, 1), defectAt(2, 2)}, []models.Finding{at(1, 2)}, []int{0, -1}},
		"as many as can be":  {[]Defect{defectAt(1, 9), defectAt(2, 2)}, []models.Finding{at(2, 2), at(8, 8)}, []int{1, 0}},
		"a merged finding":   {[]Defect{defectAt(1, 1), defectAt(9, 9)}, []models.Finding{merged}, []int{0, 0}},
	} {
		if got := match(c.defects, c.findings); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestAMissNamesWhatLostIt(t *testing.T) {
	doubted, refuted := findingAt(1, 1, 50), models.Finding{
		Path: "a", StartLine: 1, EndLine: 1, Reason: models.ReasonRefuted,
	}
	doubted.Reason = models.ReasonLowConfidence
	examined := models.FileReport{Path: "a", Coverage: models.CoverageReviewed, Examined: true}
	for want, c := range map[string]struct {
		result Result
		file   models.FileReport
	}{
		"failed":      {Result{Error: "no answer"}, examined},
		"not_in_diff": {Result{}, models.FileReport{Path: "b"}},
		"generated": {Result{}, models.FileReport{
			Path: "a", Coverage: models.CoverageSkipped, Reason: models.ReasonGenerated,
		}},
		"screen":         {Result{}, models.FileReport{Path: "a", Coverage: models.CoverageScreened, Examined: true}},
		"finder":         {Result{}, examined},
		"unanchored":     {Result{Others: []models.Finding{{Path: "a", Reason: models.ReasonUnanchored}}}, examined},
		"refuted":        {Result{Others: []models.Finding{refuted}}, examined},
		"low_confidence": {Result{Others: []models.Finding{refuted, doubted}}, examined},
	} {
		if got := defectResults([]Defect{defectAt(1, 1)}, c.result, []models.FileReport{c.file})[0]; got.LostAt != want ||
			got.Finding != -1 {
			t.Errorf("%+v, want it lost at %s", got, want)
		}
	}
}

// tenAndTen has ten defects: six found, two doubted, one passed over and one
// failed. Of ten clean changes one is flagged, one doubted and one failed.
func tenAndTen() []Result {
	results := make([]Result, 20)
	for i := range results {
		r := &results[i]
		r.ID, r.Language, r.Cost = fmt.Sprint(i), []string{"go", "Go ", "python", ""}[i%4],
			Cost{Tokens: 100, ModelSeconds: 9, OwnSeconds: 1}
		switch {
		case i < 6:
			r.Findings = []models.Finding{findingAt(1, 1, 95)}
		case i == 10:
			r.Findings = []models.Finding{findingAt(1, 1, 85)}
		case i < 8, i == 11:
			r.Others = []models.Finding{findingAt(1, 1, 60)}
			r.belowThreshold = r.Others
		case i == 9, i == 19:
			r.Error = "no answer"
		}
		if i < 10 {
			r.Defects, r.Cost.Tokens = defectResults([]Defect{defectAt(1, 1)}, *r, nil), 500
		}
	}
	return results
}

func TestFigures(t *testing.T) {
	f := figures(tenAndTen())
	if got := fmt.Sprint(f.Cases, f.Failed, f.Defects, f.Found, f.Comments, f.Right, f.Clean,
		f.Flagged); got != "20 2 10 6 7 6 9 1" {
		t.Errorf("the counts are %s", got)
	}
	// These are Wilson's intervals for 6 of 10, 6 of 7 and 1 of 9.
	for want, e := range map[string]*estimate.Estimate{
		"60% (31-83)": f.Recall, "86% (49-97)": f.Precision, "11% (2-44)": f.FalseAlarms, "-": f.ScreenAUC,
	} {
		if percent(e) != want {
			t.Errorf("%s, want %s", percent(e), want)
		}
	}
	for want, e := range map[string]*estimate.Estimate{
		"0.706": f.F1, "0.812": f.JudgeAUC, "300.000": f.Tokens, "100.000": f.CleanTokens, "10.000": f.Seconds,
		"0.100": f.OwnShare,
	} {
		if fmt.Sprintf("%.3f", e.Value) != want || e.Low > e.Value || e.High < e.Value {
			t.Errorf("%+v, want %s", *e, want)
		}
	}
	if f.F1.High-f.F1.Low < 0.2 || *figures(tenAndTen()).F1 != *f.F1 {
		t.Errorf("the interval of F1, %+v, is too narrow or does not repeat", *f.F1)
	}
	if groups := byLanguage(tenAndTen()); len(groups) != 3 || groups["go"].Cases != 10 || groups["unknown"].Cases != 5 {
		t.Errorf("by language: %+v", groups)
	}
}

func TestTheSweepMovesTheThreshold(t *testing.T) {
	results := tenAndTen()
	got := map[int]string{}
	for _, p := range sweep(results) {
		got[p.Threshold] = fmt.Sprintf("%.2f %.2f", p.Recall.Value, p.FalseAlarms.Value)
	}
	for threshold, want := range map[int]string{60: "0.80 0.22", 65: "0.60 0.11", 90: "0.60 0.00", 100: "0.00 0.00"} {
		if got[threshold] != want {
			t.Errorf("at %d, recall and false alarms are %s, want %s", threshold, got[threshold], want)
		}
	}
	if tally(results).Found != 6 {
		t.Error("the sweep changed the results")
	}
}

func TestTheTextReport(t *testing.T) {
	results := tenAndTen()
	report := Report{Runs: []Run{
		{
			Name: "one\x1b[2J", Threshold: 80, Overall: figures(results), Languages: byLanguage(results), Sweep: sweep(results),
			Results: results, Lost: map[string]int{"screen": 4},
		},
		{Name: "two", Overall: figures(results[8:9])},
	}}
	var b strings.Builder
	if err := report.WriteText(&b); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"20 cases, 2 failed", "60% (31-83)", "6 of 10 defects", "1 of 9 clean", "\n  python ", "screen 4", "9: no answer",
		"Side by side",
		" 60% │" + strings.Repeat("   ", 12) + strings.Repeat("  R", 7) + "\n", // from 65 to 95
	} {
		if !strings.Contains(b.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &b)
		}
	}
	for _, bad := range []string{"\x1b", "NaN", "takes -"} {
		if strings.Contains(b.String(), bad) {
			t.Errorf("%q is in:\n%s", bad, &b)
		}
	}
}
