// Package project opens a sandbox on a repository's files with its dependencies in place. They come from the
// repository's set-up commands (setup.go), whose results are kept (store.go), and from the user's checkout
// (checkout.go).
package project

import (
	"context"
	"errors"
	"fmt"

	"sotto/internal/config"
	"sotto/internal/git"
	"sotto/internal/run/sandbox"
)

// ErrSetup is wrapped by the error for a set-up that could not be done. That error holds none of a command's output,
// so it may be posted.
var ErrSetup = errors.New("the dependencies could not be installed")

// Options say what to open.
type Options struct {
	Settings config.Settings
	// Commands must be the target branch's, or the operator's.
	Commands config.Commands
	Repo     *git.Repo
	// Files is the workspace in whose folder commands run.
	Files *git.Workspace
	// Target is the commit of the target branch, on which the set-up runs. Without it, the default branch is taken.
	Target string
	// Paths are the changed files. If there are any, a folder whose commands they do not call for is not set up.
	Paths      []string
	Unconfined bool
	// Logf, if set, is told what whoever runs sotto should know. Its arguments may hold untrusted text.
	Logf func(format string, args ...any)
	// SetupFailed, if set, is told of a failed set-up in place of which the checkout's dependencies are used.
	SetupFailed func(error)
}

// Open returns a Box on the folder of o.Files, which the caller must close. The caller fills that folder with
// Workspace.Checkout, after Open and as often as it likes. Each command finds the dependencies in place, and a
// Checkout undoes what commands wrote among them.
func Open(ctx context.Context, o Options) (*sandbox.Box, error) {
	options := sandbox.OptionsFrom(o.Settings, o.Files.Dir(), o.Unconfined)
	options.Secrets = o.Repo.Secrets()
	var err error
	if options.Dependencies, err = o.checkoutDependencies(ctx); err != nil {
		return nil, fmt.Errorf("look for the checkout's dependencies: %w", err)
	}
	setup := o
	if len(options.Dependencies.Folders) > 0 && !o.Settings.Sandbox.SetupNetwork && o.SetupFailed == nil {
		setup.Logf = nil // A set-up that is meant for the server usually fails here, and one line says enough.
	}
	result, err := setup.setUp(ctx, options)
	switch {
	case errors.Is(err, ErrSetup) && options.Dependencies.Checkout != "":
		if o.SetupFailed != nil {
			o.SetupFailed(err)
		}
		o.logf("%v. What this machine and the checkout already have is used instead.", err)
	case err != nil:
		return nil, err
	case result != nil:
		options.Dependencies.Kept, options.Dependencies.Lock = result.dir, result
	}
	box, err := sandbox.New(ctx, options)
	if err != nil && result != nil {
		err = errors.Join(err, result.Close())
	}
	return box, err
}

func (o Options) logf(format string, args ...any) {
	if o.Logf != nil {
		o.Logf(format, args...)
	}
}
