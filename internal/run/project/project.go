// Package project opens a sandbox on a repository's files with its dependencies in place.
package project

import (
	"context"
	"errors"

	"sotto/internal/config"
	"sotto/internal/git"
	"sotto/internal/run/sandbox"
)

// ErrSetup is wrapped by the error for a set-up command that did not succeed.
var ErrSetup = errors.New("commands.setup failed")

// Options say what to open.
type Options struct {
	Settings config.Settings
	// Commands must be the target branch's, or the operator's.
	Commands config.Commands
	Repo     *git.Repo
	// Files is the workspace in whose folder commands run.
	Files *git.Workspace
	// Target is the commit of the target branch, on which the set-up runs. Without it, the default branch is taken.
	Target     string
	Unconfined bool
	// Logf, if set, is told what the user should know. Its arguments may hold untrusted text.
	Logf func(format string, args ...any)
}

// Open returns a Box on the folder of o.Files, which the caller must close. The caller fills that folder with
// Workspace.Checkout, after Open and as often as it likes. Each command finds the dependencies in place, and a
// Checkout undoes what commands wrote among them.
func Open(ctx context.Context, o Options) (*sandbox.Box, error) {
	options := sandbox.OptionsFrom(o.Settings, o.Files.Dir(), o.Unconfined)
	options.Secrets = o.Repo.Secrets()
	return sandbox.New(ctx, options)
}
