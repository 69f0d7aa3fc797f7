package calibration_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sotto/internal/calibration"
	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review"
)

var coder = named{name: "coder", digest: "sha256:abc"}

func preset(t *testing.T, name string) review.Policy {
	t.Helper()
	p, err := review.Preset(name)
	expect.NoError(t, err)
	return p
}

// pairs returns six bugs and six clean changes, of which the first few have a finding of this confidence.
func pairs(found, flagged, confidence int) (results calibration.Results) {
	for i := range 6 {
		bug, clean := calibration.Result{Buggy: true}, calibration.Result{}
		if i < found {
			bug.Add(confidence)
		}
		if i < flagged {
			clean.Add(confidence)
		}
		results = append(results, bug, clean)
	}
	return results
}

// A folder is a data folder in which coder is tested.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T) folder { return folder{t, t.TempDir()} }

const weak, strong = 0, 4

func (f folder) calibrate(p review.Policy, skill float64, edits ...func(*calibration.Setup)) {
	c := calibration.Fit(simulate(1, 120, skill), 0, 0)
	c.Setup = calibration.SetupOf(review.Reviewer{Model: coder}, p)
	for _, edit := range edits {
		edit(&c.Setup)
	}
	_, err := c.Save(f.dir)
	expect.NoError(f.T, err)
}

func olderPrompts(s *calibration.Setup) { s.Prompts = "older" }

func (f folder) try(found int) {
	expect.NoError(f.T, calibration.NewTrial(coder, pairs(found, 0, 90)).Save(f.dir))
}

func (f folder) apply(r review.Reviewer, p review.Policy) (review.Reviewer, string) {
	f.Helper()
	notices, err := calibration.Apply(&r, f.dir, p)
	expect.NoError(f.T, err)
	return r, strings.Join(notices, "\n")
}

func (f folder) expectWeak(when string, p review.Policy, want bool) {
	f.Helper()
	r, notices := f.apply(review.Reviewer{Model: coder}, p)
	if (r.TooWeak != "") != want || strings.Contains(notices, "too weak") != want {
		f.Errorf("%s: TooWeak is %q, with the notices %q", when, r.TooWeak, notices)
	}
}

func TestACalibrationLapsesWithItsLevers(t *testing.T) {
	f := newFolder(t)
	f.calibrate(preset(t, "balanced"), strong)
	small := named{name: "small"}
	for want, change := range map[string]func(*review.Reviewer, *review.Policy){
		`"plain" and is now "fix"`: func(_ *review.Reviewer, p *review.Policy) { p.Judge = "fix" },
		`review.samples was "1"`:   func(_ *review.Reviewer, p *review.Policy) { p.Samples = 3 },
		"review.view":              func(_ *review.Reviewer, p *review.Policy) { p.View = "before_after" },
		"review.quote":             func(_ *review.Reviewer, p *review.Policy) { p.Quote = "line" },
		"review.refute":            func(_ *review.Reviewer, p *review.Policy) { p.Refute = false },
		"review.language":          func(_ *review.Reviewer, p *review.Policy) { p.Language = "German" },
		"--preset deep`":           func(_ *review.Reviewer, p *review.Policy) { *p = preset(t, "deep") },
		"--preset fast`":           func(_ *review.Reviewer, p *review.Policy) { *p = preset(t, "fast") },
		"screen_model":             func(r *review.Reviewer, _ *review.Policy) { r.ScreenModel = small },
		"vote_models":              func(r *review.Reviewer, _ *review.Policy) { r.Voters = []review.Model{small} },
	} {
		r, p := review.Reviewer{Model: coder}, preset(t, "balanced")
		change(&r, &p)
		r, notices := f.apply(r, p)
		if r.Calibration != nil || r.TooWeak != "" || !strings.Contains(notices, want) ||
			!strings.Contains(notices, "has lapsed") || !strings.Contains(notices, "--calibrate") {
			t.Errorf("%s: calibrated %v, %q, %q", want, r.Calibration != nil, r.TooWeak, notices)
		}
	}

	p := preset(t, "balanced")
	p.MinConfidence, p.MaxComments, p.Instructions = 60, 3, "Money is in cents."
	r, notices := f.apply(review.Reviewer{Model: named{name: "copy", digest: coder.digest}}, p)
	if r.Calibration == nil || notices != "" {
		t.Errorf("another name and threshold: calibrated %v, %q", r.Calibration != nil, notices)
	}
	r, notices = f.apply(review.Reviewer{Model: named{name: "coder", digest: "new"}}, p)
	if r.Calibration != nil || notices != "" {
		t.Errorf("another build: calibrated %v, %q", r.Calibration != nil, notices)
	}
}

func TestACalibrationLapsesWithItsPromptsUntilItIsRenewed(t *testing.T) {
	f, p := newFolder(t), preset(t, "balanced")
	f.calibrate(p, strong, olderPrompts)
	f.calibrate(preset(t, "deep"), strong)
	r, notices := f.apply(review.Reviewer{Model: coder}, p)
	if r.Calibration != nil || !strings.Contains(notices, "prompts") {
		t.Errorf("calibrated %v, %q", r.Calibration != nil, notices)
	}
	f.calibrate(p, strong)
	for _, name := range []string{"balanced", "deep"} {
		r, notices := f.apply(review.Reviewer{Model: coder}, preset(t, name))
		if r.Calibration == nil || notices != "" {
			t.Errorf("%s, once renewed: calibrated %v, %q", name, r.Calibration != nil, notices)
		}
	}
}

func TestAFileOfTheFirstReleaseLapsesAndKeepsItsVerdict(t *testing.T) {
	f, p := newFolder(t), preset(t, "balanced")
	expect.NoError(t, os.Mkdir(calibration.Dir(f.dir), 0o700))
	expect.NoError(t, os.WriteFile(filepath.Join(calibration.Dir(f.dir), storedName), []byte(stored), 0o600))
	r, notices := f.apply(review.Reviewer{Model: coder}, p)
	if r.Calibration != nil || r.TooWeak != "" || !strings.Contains(notices, "prompts of another version") {
		t.Errorf("calibrated %v, %q, %q", r.Calibration != nil, r.TooWeak, notices)
	}
	p.MinConfidence = 96
	f.expectWeak("over its best confidence of 95", p, true)
}

func TestAKnownWeaknessLastsUntilANewTestReplacesIt(t *testing.T) {
	f, balanced, fast, deep := newFolder(t), preset(t, "balanced"), preset(t, "fast"), preset(t, "deep")
	f.expectWeak("with nothing stored", balanced, false)
	f.try(6)
	f.calibrate(balanced, weak, olderPrompts)
	f.expectWeak("lapsed by its prompts", balanced, true)
	f.expectWeak("lapsed by its levers", deep, true)
	f.calibrate(deep, strong)
	f.expectWeak("with a good calibration for these levers", deep, false)
	f.expectWeak("with a good calibration for other levers", balanced, true)
	f.try(6)
	f.expectWeak("after a good trial", balanced, false)

	f.try(1)
	f.expectWeak("after a bad trial", balanced, true)
	f.expectWeak("after a bad trial, under other levers", fast, true)
	f.expectWeak("a valid calibration outranks a later bad trial", deep, false)
	f.calibrate(balanced, weak)
	f.try(6)
	f.expectWeak("a valid calibration outranks a later good trial", balanced, true)
	if r, _ := f.apply(review.Reviewer{Model: named{name: "coder", digest: "new"}}, balanced); r.TooWeak != "" {
		t.Errorf("another build: %q", r.TooWeak)
	}
}

func TestEachPathIsAssessedByItsOwnPolicy(t *testing.T) {
	f, strict := newFolder(t), preset(t, "balanced")
	f.try(6)
	f.calibrate(preset(t, "deep"), strong)
	f.try(6)
	r, _ := f.apply(review.Reviewer{Model: coder}, strict)
	if c, tooWeak := r.CalibrationFor(preset(t, "deep")); r.Calibration != nil || c == nil || tooWeak != "" {
		t.Errorf("the review is calibrated: %v; a deep path: %v, %q", r.Calibration != nil, c != nil, tooWeak)
	}
	strict.MinConfidence = 95
	if c, tooWeak := r.CalibrationFor(strict); c != nil || !strings.Contains(tooWeak, "found 0 of 6") {
		t.Errorf("a path with a threshold over the trial's scores: %v, %q", c != nil, tooWeak)
	}
}

func TestTheBarOfATrial(t *testing.T) {
	doubting := pairs(6, 0, 95)
	for i := range doubting {
		doubting[i].Add(40)
	}
	for name, c := range map[string]struct {
		results   calibration.Results
		threshold int
		weak      bool
	}{
		"perfect":                        {pairs(6, 0, 90), 80, false},
		"two misses and two objections":  {pairs(4, 2, 90), 80, false},
		"half":                           {pairs(3, 0, 90), 80, false},
		"under half":                     {pairs(2, 0, 90), 80, true},
		"silent":                         {pairs(0, 0, 0), 0, true},
		"objects to everything":          {pairs(6, 6, 100), 80, true},
		"objects to most":                {pairs(6, 4, 100), 80, true},
		"never sure enough":              {pairs(6, 0, 70), 80, true},
		"sure enough for this threshold": {pairs(6, 0, 70), 70, false},
		"doubts under a low threshold":   {doubting, 0, false},
	} {
		if got := (calibration.Trial{Results: c.results}).Weakness(c.threshold); (got != "") != c.weak {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestAModelThatIsRightButFindsAlmostNothingIsTooWeak(t *testing.T) {
	for found, want := range map[int]bool{8: true, 30: false} {
		seen := make([]calibration.Observation, 200)
		for i := range 100 {
			if seen[i].Buggy = true; i < found {
				seen[i].Findings = []calibration.Judged{{Scores: models.Scores{Judge: 1}, Right: true}}
			}
		}
		c := calibration.Fit(seen, 0, 0)
		if got := c.Weakness(80); c.Best() < 80 || (got != "") != want {
			t.Errorf("with %d of 100 found and a best confidence of %d: %q", found, c.Best(), got)
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	f, p := newFolder(t), preset(t, "balanced")
	f.try(1)
	trials, err := filepath.Glob(filepath.Join(calibration.Dir(f.dir), "*"))
	expect.NoError(t, err)
	data, err := os.ReadFile(trials[0])
	expect.NoError(t, err)
	expect.Equal(t, "the trial is JSON", json.Valid(data), true)
	expect.NoError(t, os.WriteFile(trials[0], data[:len(data)/2], 0o600))
	_, err = calibration.Apply(&review.Reviewer{Model: coder}, f.dir, p)
	if err == nil || !strings.Contains(err.Error(), "--retrial") {
		t.Errorf("with a damaged trial and nothing else: %v", err)
	}

	f.calibrate(p, strong)
	expect.NoError(t, os.WriteFile(filepath.Join(calibration.Dir(f.dir), storedName), []byte("{"), 0o600))
	r, notices := f.apply(review.Reviewer{Model: coder}, p)
	if r.Calibration == nil || !strings.Contains(notices, trials[0]) || !strings.Contains(notices, storedName) {
		t.Errorf("with a valid calibration: %v, %q", r.Calibration != nil, notices)
	}
}
