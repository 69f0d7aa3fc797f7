package render_test

import (
	"encoding/json"
	"io"
	"reflect"
	"testing"

	"sotto/internal/render"
	"sotto/models"
)

func TestJSON(t *testing.T) {
	got := written(t, func(w io.Writer) error { return render.JSON(w, []string{"a < b && 語\x7f\u009b\u202e"}) })
	equal(t, got, "[\n  \"a < b && 語\\u007f\\u009b\\u202e\"\n]\n")
}

func sarifRun(t *testing.T, r models.Report, want string) {
	t.Helper()
	var log struct {
		Version string
		Runs    []any
	}
	var run any
	got := written(t, func(w io.Writer) error { return render.SARIF(w, r, "1.2.3") })
	if err := json.Unmarshal([]byte(got), &log); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(want), &run); err != nil {
		t.Fatal(err)
	}
	if log.Version != "2.1.0" || !reflect.DeepEqual(log.Runs, []any{run}) {
		t.Errorf("got:\n%s\nwant the run:\n%s", got, want)
	}
}

func TestSARIFOfCleanReport(t *testing.T) {
	sarifRun(t, models.Report{Verdict: models.VerdictPass, Complete: true}, `{
		"tool": {"driver": {"name": "sotto", "version": "1.2.3", "rules": []}},
		"invocations": [{"executionSuccessful": true}], "results": [], "properties": {"verdict": "pass"}}`)
}

func TestSARIF(t *testing.T) {
	r := report()
	f := &r.Findings[0]
	f.Path, f.Evidence, f.Suggestion = "c:/a b#é?%.go", "See [this](1) and {0}.", "x"
	sarifRun(t, r, `{
		"tool": {"driver": {"name": "sotto", "version": "1.2.3", "rules": [
			{"id": "bug", "shortDescription": {"text": "sotto: bug"}},
			{"id": "performance", "shortDescription": {"text": "sotto: performance"}}]}},
		"invocations": [{"executionSuccessful": false, "toolExecutionNotifications": [
			{"level": "error", "message": {"text": "1 finding in 2 files."}},
			{"level": "warning", "message": {"text": "Split this change."}},
			{"level": "error", "message": {"text": "cart/tax.go: failed, model error (timed out)"},
			 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "cart/tax.go"}}}]},
			{"level": "note", "message": {"text": "go.sum: skipped, lockfile"},
			 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "go.sum"}}}]}]}],
		"results": [
			{"ruleId": "bug", "ruleIndex": 0, "level": "warning",
			 "message": {"text": "The loop reads past the end\n\nSee \\[this\\](1) and {{0}}.\n\nFix: Stop one earlier."},
			 "locations": [{"physicalLocation": {
				"artifactLocation": {"uri": "c%3A/a%20b%23%C3%A9%3F%25.go"}, "region": {"startLine": 9, "endLine": 10}}}],
			 "relatedLocations": [{"id": 1, "physicalLocation": {
				"artifactLocation": {"uri": "cart/tax.go"}, "region": {"startLine": 4, "endLine": 4}}}],
			 "partialFingerprints": {"sotto/v1": "abc"},
			 "fixes": [{"artifactChanges": [{"artifactLocation": {"uri": "c%3A/a%20b%23%C3%A9%3F%25.go"},
				"replacements": [{"deletedRegion": {"startLine": 9, "endLine": 10}, "insertedContent": {"text": "x"}}]}]}],
			 "properties": {"severity": "major", "confidence": 91}},
			{"ruleId": "performance", "ruleIndex": 1, "level": "note", "message": {"text": "The list is copied"},
			 "locations": [{"physicalLocation": {
				"artifactLocation": {"uri": "cart/total.go"}, "region": {"startLine": 3, "endLine": 3}}}],
			 "properties": {"severity": "minor", "confidence": 0, "reason": "severity"}}],
		"properties": {"verdict": "incomplete"}}`)
}
