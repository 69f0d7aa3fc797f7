// Package checkbed makes the input for a test of a check, from a real git repository.
package checkbed

import (
	"os"
	"path/filepath"
	"testing"

	"sotto/internal/check"
	"sotto/internal/config"
	"sotto/internal/git"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
)

// Input commits each step but the last, which becomes the change as uncommitted work. A step maps paths to their
// text, and an empty text deletes the file. Commands are those of the settings, and run unconfined.
func Input(t *testing.T, s config.Settings, steps ...map[string]string) check.Input {
	t.Helper()
	work := gitrepo.New(t)
	for i, step := range steps {
		if i > 0 && len(steps[i-1]) > 0 {
			work.Commit("Step")
		}
		for name, text := range step {
			if text == "" {
				expect.NoError(t, os.Remove(filepath.Join(work.Dir, name)))
			} else {
				work.Write(name, text)
			}
		}
	}
	repo, err := git.Open(t.Context(), work.Dir)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, repo.Close()) })
	diff, err := repo.Working(t.Context())
	expect.NoError(t, err)
	change, err := diff.Change(t.Context())
	expect.NoError(t, err)
	box := &check.Sandbox{Diff: diff, Settings: s, Commands: s.Commands, Unconfined: true}
	t.Cleanup(func() { expect.NoError(t, box.Close()) })
	return check.Input{
		Change: change, Diff: diff, TargetTree: repo.Tree(diff.Target), Settings: s,
		Covers: func(string) bool { return true }, MayRun: true, Commands: s.Commands, Sandbox: box,
	}
}
