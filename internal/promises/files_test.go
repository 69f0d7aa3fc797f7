package promises

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sotto/internal/calibration"
	"sotto/internal/fix"
	"sotto/internal/fixrecord"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

const (
	dataOfV1 = "testdata/v1/data"
	// chargeTwice is the fingerprint of that line in cart.py.
	chargeTwice = "v1:e4f882ec89c96e44b4b3"
)

// expectWhole checks that each value in a stored document is in what was read from it.
func expectWhole(t *testing.T, stored []byte, opened any) {
	t.Helper()
	again, err := json.Marshal(opened)
	expect.NoError(t, err)
	expect.Equal(t, "values that were lost",
		without(leaves("", decode[any](t, stored)), leaves("", decode[any](t, again))), []string{})
}

func leaves(path string, value any) (lines []string) {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			lines = append(lines, leaves(path+"."+name, inner)...)
		}
	case []any:
		for i, inner := range value {
			lines = append(lines, leaves(fmt.Sprint(path, ".", i), inner)...)
		}
	default:
		lines = []string{fmt.Sprintf("%s = %#v", path, value)}
	}
	return lines
}

// onlyFile reads the one file in a folder of the stored data.
func onlyFile(t *testing.T, folder string) []byte {
	files, err := os.ReadDir(filepath.Join(dataOfV1, folder))
	expect.NoError(t, err)
	return read(t, filepath.Join(dataOfV1, folder, files[0].Name()))
}

func TestCalibrationOfV1(t *testing.T) {
	c, ok, err := calibration.Load(dataOfV1, calibration.Setup{
		Model: "a-digest", ScreenModel: "another", View: "diff", Judge: "plain",
	})
	expect.NoError(t, err)
	expect.Equal(t, "found", ok, true)
	expectWhole(t, onlyFile(t, "calibration"), c)
	for score, confidence := range map[float64]int{0.1: 13, 0.5: 67, 0.7: 84, 0.95: 95} {
		expect.Equal(t, fmt.Sprint("at ", score), []any{
			c.Confidence(models.Scores{Judge: score, Screen: &score}), c.Clean(score),
		}, []any{confidence, score == 0.1})
	}
}

func TestFixRecordOfV1(t *testing.T) {
	runs, err := fixrecord.Load(dataOfV1, strings.Repeat("1", 40))
	expect.NoError(t, err)
	if len(runs) != 1 {
		t.Fatalf("got %+v", runs)
	}
	expectWhole(t, onlyFile(t, "fixes"), runs[0])
	fixed, asked := runs[0].Tasks[0], runs[0].Tasks[1]
	expect.Equal(t, "tasks", []any{fixed.State, fixed.Comment.Line, fixed.Runs[0], asked.State},
		[]any{fixrecord.Fixed, 2, fixrecord.Run{Purpose: "red", Test: "test_once", Exit: 1, Failed: 1}, fixrecord.Discussion})
}

type tree map[string]string

func (t tree) ReadFile(_ context.Context, path string) ([]byte, error) { return []byte(t[path]), nil }

func TestReportOfV1(t *testing.T) {
	stored := read(t, "testdata/v1/report.json")
	report := decode[models.Report](t, stored)
	expectWhole(t, stored, report)
	expect.Equal(t, "report", []any{report.Complete, report.Findings[0].Severity, report.Dropped[0].Reason},
		[]any{true, models.SeverityBlocker, models.ReasonLearned})

	comments, err := fix.FromReport(t.Context(), strings.NewReader(string(stored)),
		tree(cart("moved()\ncharge(twice)\n", "", "")))
	expect.NoError(t, err)
	expect.Equal(t, "what sotto fix makes of it", comments, []fixrecord.Comment{{
		ID: chargeTwice, Author: "sotto", Path: "cart.py", Line: 3, Finding: true,
		Text: "The customer pays twice\nBoth calls reach the bank.\nCharge once.",
	}})
}

// Each value is the start of a SHA-256, as from printf 'cart.py\0charge(twice)' | sha256sum.
// A removal is named by the line beside it too: 'cart.py\0finish()\0-charge(twice)'.
func TestFingerprintsOfV1(t *testing.T) {
	t.Parallel()
	sh := newShell(t, "SOTTO_REVIEW_REFUTE=false")
	for hunk, want := range map[string]string{
		"@@ -7 +7,2 @@\n+\t charge(twice)\r\n finish()\n": chargeTwice,
		"@@ -1,2 +1 @@\n-charge(twice)\n finish()\n":      "v1:ab51a78ce8a5275972b1",
	} {
		expect.NoError(t, os.WriteFile(filepath.Join(sh.dir, "change.diff"), []byte("--- a/cart.py\n+++ b/cart.py\n"+hunk),
			0o600))
		holds(t, sh.run("review", "change.diff", "--format", "json"), `"fingerprint": "`+want+`"`)
	}
}
