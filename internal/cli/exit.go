package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/fix"
	"sotto/internal/git"
	"sotto/internal/pipeline"
	"sotto/internal/pipeline/engine"
	"sotto/internal/pipeline/target"
	"sotto/internal/render"
	"sotto/internal/run/sandbox"
	"sotto/internal/secret"
	"sotto/internal/serve/server"
	"sotto/internal/store"
	"sotto/review"
)

// An exitCode ends the program with nothing more to say.
type exitCode int

const (
	exitFindings   exitCode = 1
	exitUsage      exitCode = 2
	exitIncomplete exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// A usageError is a mistake in what the user asked for. It gives exit code 2.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// blameSettings turns a forge's refusal into a usage error. It is for errors from before a review; afterwards there
// is a report, and the run counts as incomplete.
func blameSettings(err error) error {
	if errors.Is(err, forge.ErrNotFound) || errors.Is(err, forge.ErrDenied) || errors.Is(err, forge.ErrNoIdentity) {
		return usageError{err}
	}
	return err
}

// exit prints an error, and is the one place that gives it an exit code.
func (a *app) exit(ctx context.Context, err error) int {
	var code exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	case ctx.Err() != nil:
		a.say("interrupted")
		return int(exitIncomplete)
	}
	a.say("%v", err)
	usageCauses := []error{
		target.ErrInput, chunker.ErrBadPatch, account.ErrSettings, review.ErrWindow, store.ErrRefused, server.ErrSettings,
		fix.ErrSetup, pipeline.ErrCalibration, sandbox.ErrUnavailable,
		git.ErrNotRepository, git.ErrUnknownRevision, git.ErrNoDefaultBranch, git.ErrShallow, git.ErrNoWorkTree,
		git.ErrUnrelated,
	}
	isCause := func(cause error) bool { return errors.Is(err, cause) }
	if errors.As(err, &usageError{}) || engine.Refused(err) || slices.ContainsFunc(usageCauses, isCause) {
		return int(exitUsage)
	}
	return int(exitIncomplete)
}

// say writes a message to standard error. It masks secrets and strips control codes,
// so the message may quote untrusted text.
func (a *app) say(format string, args ...any) {
	message := secret.Mask(fmt.Sprintf(format, args...))
	if a.held != nil {
		a.held.add(message)
		return
	}
	prefix := "sotto: "
	for line := range strings.Lines(message) {
		line = render.Plain(line)
		if line != "" {
			fmt.Fprintln(a.stderr, prefix+line)
			prefix = "  "
		}
	}
}
