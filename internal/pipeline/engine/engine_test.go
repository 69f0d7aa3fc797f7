package engine_test

import (
	"path/filepath"
	"slices"
	"testing"

	"sotto/internal/config"
	"sotto/internal/pipeline/engine"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
)

func setUp(t *testing.T) (config.Settings, *fakemodel.Server) {
	t.Helper()
	server := fakemodel.New(t, func(fakemodel.Call) fakemodel.Reply { return fakemodel.Reply{Text: "false"} })
	s := config.Defaults()
	s.Model, s.ModelURL, s.DataDir, s.CacheDir = "main", []string{server.URL}, t.TempDir(), t.TempDir()
	return s, server
}

func TestReviewerFollowsTheSettings(t *testing.T) {
	s, _ := setUp(t)
	s.ContextWindow, s.Concurrency, s.ScreenModel = 5000, 3, "small"
	s.VoteModels = []string{"main:latest", "second", "second:latest", "third", "main"}
	r, err := engine.NewShared(s, nil).Open(t.Context(), config.Subject{})
	expect.NoError(t, err)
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
		"a cloud voter":  {func(s *config.Settings, _ *fakemodel.Server) { s.VoteModels = []string{"big:cloud"} }, true},
		"a cloud screen": {func(s *config.Settings, _ *fakemodel.Server) { s.ScreenModel = "big:cloud" }, true},
		"a bad address":  {func(s *config.Settings, _ *fakemodel.Server) { s.ModelURL[0] += "?key=1" }, true},
		"no CA file": {func(s *config.Settings, _ *fakemodel.Server) {
			s.CAFile = filepath.Join(s.DataDir, "absent")
		}, true},
		"a broken server": {func(_ *config.Settings, server *fakemodel.Server) { server.SetDown(true) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			s, server := setUp(t)
			c.spoil(&s, server)
			if r, err := engine.NewShared(s, nil).Open(t.Context(), config.Subject{}); err == nil ||
				engine.Refused(err) != c.want || r.Model != nil {
				t.Errorf("got %v, refused %v, model %v", err, engine.Refused(err), r.Model)
			}
		})
	}
}
