package doctor

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"sotto/internal/config"
	"sotto/internal/pipeline/engine"
	"sotto/internal/testbed/fakemodel"
)

func soundReply(fakemodel.Call) fakemodel.Reply {
	return fakemodel.Reply{Text: `{"correct": true}`, Probabilities: map[string]float64{"true": 0.9, "false": 0.1}}
}

// options needs a server's address, so that no test reaches the developer's Ollama.
func options(t *testing.T, server string, more ...string) Options {
	s, home := config.Defaults(), t.TempDir()
	s.Model, s.ModelURL = "main", append([]string{server}, more...)
	s.CacheDir, s.DataDir = filepath.Join(home, "cache", "sotto"), filepath.Join(home, "data")
	return Options{
		Settings: s, Dir: home, Getenv: func(string) string { return "" }, Loading: func(string, string) {},
		Machine: engine.Machine{Memory: 16 << 30},
	}
}

func line(c Check) string { return string(c.Status) + " " + c.Topic + ": " + c.Detail + " => " + c.Fix }

// wantChecks wants just one check to match each pattern, as line spells it, and no fault that matches none.
func wantChecks(t *testing.T, checks []Check, patterns ...string) {
	t.Helper()
	matches := make([]int, len(patterns))
	for _, c := range checks {
		t.Log(line(c))
		wanted := false
		for i, pattern := range patterns {
			if regexp.MustCompile("(?s)" + pattern).MatchString(line(c)) {
				matches[i]++
				wanted = true
			}
		}
		if c.Status == Fault && !wanted {
			t.Errorf("unexpected: %s", line(c))
		}
		if (c.Fix != "") != slices.Contains([]Status{Warning, Fault}, c.Status) {
			t.Errorf("warnings and faults have a fix, and nothing else does: %s", line(c))
		}
	}
	for i, n := range matches {
		if n != 1 {
			t.Errorf("%d checks match %q, want 1", n, patterns[i])
		}
	}
}
