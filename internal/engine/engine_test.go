package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sotto/chunker"
	"sotto/internal/calibration"
	"sotto/internal/config"
	"sotto/internal/engine"
	"sotto/internal/testbed/fakemodel"
	"sotto/models"
	"sotto/review"
)

func setUp(t *testing.T) (config.Settings, *fakemodel.Server) {
	t.Helper()
	server := fakemodel.New(t, func(fakemodel.Call) fakemodel.Reply { return fakemodel.Reply{Text: "false"} })
	s := config.Defaults()
	s.Model, s.ModelURL, s.DataDir, s.CacheDir = "main", []string{server.URL}, t.TempDir(), t.TempDir()
	return s, server
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReviewerFollowsTheSettings(t *testing.T) {
	s, _ := setUp(t)
	s.ContextWindow, s.Concurrency, s.ScreenModel = 5000, 3, "small"
	s.VoteModels = []string{"main:latest", "second", "second:latest", "third", "main"}
	r, err := engine.Reviewer(t.Context(), s)
	check(t, err)
	if info := r.Model.Info(); info.Window != 5000 || info.Slots != 3 {
		t.Errorf("model: %+v", info)
	}
	names := []string{r.Model.Info().Model, r.ScreenModel.Info().Model}
	for _, voter := range r.Voters {
		names = append(names, voter.Info().Model)
	}
	if want := []string{"main", "small", "second", "third"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestRefusedTellsBadSettingsFromABadServer(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*config.Settings, *fakemodel.Server)
		want  bool
	}{
		"a cloud voter":   {func(s *config.Settings, _ *fakemodel.Server) { s.VoteModels = []string{"big:cloud"} }, true},
		"a cloud screen":  {func(s *config.Settings, _ *fakemodel.Server) { s.ScreenModel = "big:cloud" }, true},
		"a bad address":   {func(s *config.Settings, _ *fakemodel.Server) { s.ModelURL[0] += "?key=1" }, true},
		"no CA file":      {func(s *config.Settings, _ *fakemodel.Server) { s.CAFile = filepath.Join(s.DataDir, "absent") }, true},
		"a broken server": {func(_ *config.Settings, server *fakemodel.Server) { server.SetDown(true) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			s, server := setUp(t)
			c.spoil(&s, server)
			if r, err := engine.Reviewer(t.Context(), s); err == nil || engine.Refused(err) != c.want || r.Model != nil {
				t.Errorf("got %v, refused %v, model %v", err, engine.Refused(err), r.Model)
			}
		})
	}
}

func TestCalibrateTakesOnlyThisModelsOwn(t *testing.T) {
	s, server := setUp(t)
	policy := s.Policy(config.Repository{}, config.Subject{}, "")
	calibrated := func() (review.Reviewer, error) {
		r, err := engine.Reviewer(t.Context(), s)
		check(t, err)
		err = engine.Calibrate(&r, s, policy)
		return r, err
	}
	r, err := calibrated()
	if err != nil || r.Calibration != nil {
		t.Fatalf("with none stored: %v, %v", r.Calibration, err)
	}
	path, err := calibration.Calibration{Version: 1, Setup: calibration.SetupOf(r, policy), ScreenCut: 0.25}.Save(s.DataDir)
	check(t, err)
	if r, err = calibrated(); err != nil || r.Calibration == nil || !r.Calibration.Clean(0.2) || r.Calibration.Clean(0.3) {
		t.Errorf("with one stored: %v, %v", r.Calibration, err)
	}
	check(t, os.WriteFile(path, []byte("{"), 0o600))
	if r, err = calibrated(); err == nil || r.Calibration != nil {
		t.Errorf("with a damaged one: %v, %v", r.Calibration, err)
	}
	server.SetModel(fakemodel.Model{Digest: "new weights"})
	if r, err = calibrated(); err != nil || r.Calibration != nil {
		t.Errorf("after the model changed: %v, %v", r.Calibration, err)
	}
}

func TestAnswers(t *testing.T) {
	s := config.Settings{CacheDir: t.TempDir(), CacheMB: 1}
	engine.Answers(s, "eval").Put(t.Context(), "key", make([]byte, 100<<10))
	_, own := engine.Answers(s, "eval").Get(t.Context(), "key")
	_, other := engine.Answers(s, "answers").Get(t.Context(), "key")
	if !own || other {
		t.Errorf("found in its own cache: %v; in another: %v", own, other)
	}
	if engine.Answers(config.Settings{CacheMB: 1}, "eval") != nil {
		t.Error("a cache with no folder")
	}
}

func TestAnAbsentModelFailsEveryFile(t *testing.T) {
	change, err := chunker.Parse(strings.NewReader("--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-x := 1\n+x := 2\n"))
	check(t, err)
	s := config.Defaults()
	in := review.Input{Change: change, Policy: s.Policy(config.Repository{}, config.Subject{}, "")}
	report, err := engine.Absent(s, errors.New("nobody is listening")).Review(t.Context(), in)
	check(t, err)
	if f := report.Files[0]; report.Complete || f.Reason != models.ReasonModelError || !strings.Contains(f.Detail, "nobody is listening") {
		t.Errorf("complete %v, file %+v", report.Complete, f)
	}
}
