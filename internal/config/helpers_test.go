package config_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"sotto/internal/config"
	"sotto/internal/testbed/expect"
	"sotto/review"
)

type env = map[string]string

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	expect.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	expect.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func getenv(vars env) func(string) string { return func(name string) string { return vars[name] } }

func tryLoad(t *testing.T, text string, vars env) (config.Settings, error) {
	t.Helper()
	return config.Load(write(t, t.TempDir(), "sotto.yaml", text), getenv(vars))
}

func load(t *testing.T, text string, vars env) config.Settings {
	t.Helper()
	s, err := tryLoad(t, text, vars)
	expect.NoError(t, err)
	return s
}

type tree struct{ fs.FS }

func (t tree) ReadFile(_ context.Context, path string) ([]byte, error) {
	return fs.ReadFile(t.FS, path)
}

func treeWith(name, text string) tree { return tree{fstest.MapFS{name: {Data: []byte(text)}}} }

func repository(t *testing.T, text string) config.Repository {
	t.Helper()
	repo, err := config.LoadRepository(t.Context(), treeWith(config.RepositoryFile, text))
	expect.NoError(t, err)
	return repo
}

func policyOf(s config.Settings) review.Policy {
	return s.Policy(config.Repository{}, config.Subject{}, "")
}

func preset(t *testing.T, name string) review.Policy {
	t.Helper()
	p, err := review.Preset(name)
	expect.NoError(t, err)
	return p
}

// wantFault expects an error that is the user's to mend.
func wantFault(t *testing.T, err error, text string) {
	t.Helper()
	if !errors.As(err, &config.Error{}) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want a config.Error with %q", err, text)
	}
}
