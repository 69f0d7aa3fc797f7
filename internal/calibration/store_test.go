package calibration_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"sotto/inference"
	"sotto/internal/calibration"
	"sotto/models"
	"sotto/review"
)

// Users have files like this one, under this name. Both must stay readable.
const (
	storedName = "d3608b19eb475ce3.json"
	stored     = `{"version": 1, "setup": {"model": "sha256:abc", "screen_model": "", "view": "diff", "judge": "plain"},
		"cases": 48, "prevalence": 0.5, "own_prevalence": true, "screen_cut": 0.2, "intercept": 0,
		"judge": {"slope": 1, "least": 0.1, "most": 1}, "screen": {"slope": 0, "least": 0.2, "most": 1},
		"curve": [{"chance": 0.9, "precision": 0.95}, {"chance": 0.6, "precision": 0.83}, {"chance": 0.1, "precision": 0.5}]}`
)

func load(t *testing.T, text string) (calibration.Calibration, bool, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "calibration"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "calibration", storedName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return calibration.Load(dir, calibration.Setup{Model: "sha256:abc", View: "diff", Judge: "plain"})
}

func TestTheStoredFormat(t *testing.T) {
	c, ok, err := load(t, stored)
	if err != nil || !ok {
		t.Fatal(ok, err)
	}
	if c.Cases != 48 || c.Prevalence != 0.5 || !c.OwnPrevalence || !c.Clean(0.19) || c.Clean(0.2) {
		t.Errorf("read %+v", c)
	}
	for judge, want := range map[float64]int{0.95: 95, 0.7: 83, 0.5: 50} {
		if got := c.Confidence(models.Scores{Judge: judge}); got != want {
			t.Errorf("a score of %v gives %d, want %d", judge, got, want)
		}
	}
}

func TestADamagedFileIsNamedWithTheRemedy(t *testing.T) {
	for _, text := range []string{"", "{}", stored[:100], strings.Replace(stored, `"version": 1`, `"version": 99`, 1)} {
		_, ok, err := load(t, text)
		if ok || err == nil || !strings.Contains(err.Error(), storedName) || !strings.Contains(err.Error(), "--calibrate") {
			t.Errorf("%q: %v, %v", text, ok, err)
		}
	}
}

type named struct {
	review.Model
	name, digest string
}

func (n named) Info() inference.Info { return inference.Info{Model: n.name, Digest: n.digest} }

func TestWritersAtOnceLeaveOneWholeFile(t *testing.T) {
	dir, saved := t.TempDir(), calibration.Fit(simulate(1, 40, 2), 0, 0.1)
	saved.Setup = calibration.SetupOf(review.Reviewer{Model: coder}, preset(t, "balanced"))
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			if _, err := saved.Save(dir); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if files, _ := os.ReadDir(filepath.Join(dir, "calibration")); len(files) != 1 {
		t.Errorf("saved %v", files)
	}
	got, ok, err := calibration.Load(dir, saved.Setup)
	if saved.Made = got.Made; err != nil || !ok || got.Made.IsZero() || !reflect.DeepEqual(got, saved) {
		t.Errorf("%v, %v, %+v", ok, err, got)
	}
}

func TestWithNoDataFolder(t *testing.T) {
	if _, ok, err := calibration.Load("", calibration.Setup{}); ok || err != nil {
		t.Error(ok, err)
	}
	if _, err := (calibration.Calibration{}).Save(""); err == nil || !strings.Contains(err.Error(), "SOTTO_DATA_DIR") {
		t.Error(err)
	}
}
