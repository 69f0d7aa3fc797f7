package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sotto/internal/eval"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
)

// newTriedModel returns a fake that knows the trial's cases. The model "good" finds each bug, "blind"
// finds none, and "fussy" also objects to each clean twin. While failing is set, the judge's calls fail.
func newTriedModel(t *testing.T) (server *fakemodel.Server, failing *atomic.Bool) {
	cases, err := eval.TrialCases()
	expect.NoError(t, err)
	// One twin has all the lines of the other and one more, so the longer is looked for first.
	slices.SortFunc(cases, func(a, b eval.Case) int { return len(b.Diff) - len(a.Diff) })
	addedLine := regexp.MustCompile(`(?m)^\+([^+\n].*|)$`)
	failing = &atomic.Bool{}
	return fakemodel.New(t, func(call fakemodel.Call) fakemodel.Reply {
		switch {
		case strings.Contains(string(call.Schema), `"correct"`):
			return fakemodel.Reply{Text: `{"correct": true}`}
		case !strings.Contains(string(call.Schema), `"findings"`) && failing.Load():
			return fakemodel.Reply{Status: 400, Error: "out of order"}
		case !strings.Contains(string(call.Schema), `"findings"`):
			return fakemodel.Reply{Text: "9"}
		}
		findings := []map[string]any{}
		for _, c := range cases {
			lines := addedLine.FindAllStringSubmatch(c.Diff, -1)
			if slices.ContainsFunc(lines, func(l []string) bool { return !strings.Contains(call.Prompt, l[1]) }) {
				continue
			}
			line := 1
			if len(c.Expected) > 0 {
				line = c.Expected[0].StartLine
			}
			if call.Model == "fussy" || call.Model == "good" && len(c.Expected) > 0 {
				findings = append(findings, map[string]any{
					"line": line, "quote": lines[line-1][1], "title": "Wrong", "evidence": "It goes wrong.",
					"fix": "Mend it.", "suggestion": "", "category": "bug", "severity": "major",
				})
			}
			break
		}
		text, _ := json.Marshal(map[string]any{"findings": findings}) // Strings and numbers always marshal.
		return fakemodel.Reply{Text: string(text)}
	}), failing
}

func TestDoctorTriesEachBuildOfAModelOnce(t *testing.T) {
	model, _ := newTriedModel(t)
	sh := newQuickShell(
		t,
		model.URL,
		"SOTTO_MODEL=good",
		"SOTTO_DATA_DIR="+t.TempDir(),
		"SOTTO_REVIEW_CATEGORIES=security",
	)
	doctor := func(args ...string) (report doctorReport, tried bool) {
		before := len(model.Calls())
		report = printed[doctorReport](sh.run(0, append([]string{"doctor", "--format", "json"}, args...)...))
		return report, len(model.Calls())-before > 1
	}
	report, _ := doctor("--no-load")
	report.expect(t, true, "trial", "skipped", "has not been tried")
	sh.run(0, "doctor").says("trying good: 12 of 12")

	report, tried := doctor()
	report.expect(t, true, "trial", "ok", "found 6 of 6 known bugs and objected to 0 of 6")
	expect.Equal(t, "tried a second time", tried, false)
	_, tried = doctor("--retrial")
	expect.Equal(t, "tried when asked to", tried, true)
	model.SetModel(fakemodel.Model{Digest: "new weights"})
	_, tried = doctor()
	expect.Equal(t, "tried a new build", tried, true)
}

func TestDoctorNamesAModelThatIsTooWeak(t *testing.T) {
	model, _ := newTriedModel(t)
	sh := newQuickShell(t, model.URL, "SOTTO_MODEL=good", "SOTTO_DEEP_MODEL=fussy", "SOTTO_DATA_DIR="+t.TempDir())
	report := printed[doctorReport](sh.run(0, "doctor", "--format", "json"))
	report.expect(t, true, "trial", "ok", "good found 6 of 6")
	report.expect(t, true, "trial", "warning", "fussy is too weak", "objected to 6 of 6", "--retrial --model fussy")

	text := strings.Join(strings.Fields(sh.run(0, "doctor", "--model", "blind").stdout.String()), " ")
	expect.Contains(t, text, "blind is too weak", "found 0 of 6", "too weak to pass a change: 0 faults")
}

func TestDoctorKeepsNoTrialWithAFailedCall(t *testing.T) {
	model, failing := newTriedModel(t)
	data := t.TempDir()
	sh := newQuickShell(t, model.URL, "SOTTO_MODEL=good", "SOTTO_DATA_DIR="+data)
	stored := func() []string {
		files, err := filepath.Glob(filepath.Join(data, "calibration", "*"))
		expect.NoError(t, err)
		return files
	}
	failing.Store(true)
	report := printed[doctorReport](sh.run(0, "doctor", "--format", "json"))
	report.expect(t, true, "trial", "warning", "did not finish", "out of order")
	expect.Equal(t, "files", len(stored()), 0)

	// A damaged file is replaced too.
	failing.Store(false)
	sh.run(0, "doctor")
	expect.NoError(t, os.WriteFile(stored()[0], []byte("{"), 0o600))
	printed[doctorReport](sh.run(0, "doctor", "--format", "json")).expect(t, true, "trial", "ok", "found 6 of 6")
}
