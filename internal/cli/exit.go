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

// A usageError is for the user to mend.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// blameSettings makes a forge's refusal the user's to mend. It suits errors from
// before a review; afterwards there is a report, and the run is incomplete.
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
	usersFault := []error{
		target.ErrInput, chunker.ErrBadPatch, account.ErrSettings, review.ErrWindow, store.ErrRefused, server.ErrSettings,
		fix.ErrSetup, pipeline.ErrCalibration, sandbox.ErrUnavailable,
		git.ErrNotRepository, git.ErrUnknownRevision, git.ErrNoDefaultBranch, git.ErrShallow, git.ErrNoWorkTree,
		git.ErrUnrelated,
	}
	if errors.As(err, &usageError{}) || engine.Refused(err) || slices.ContainsFunc(usersFault, func(e error) bool {
		return errors.Is(err, e)
	}) {
		return int(exitUsage)
	}
	return int(exitIncomplete)
}

// say writes a message to standard error. It may quote anyone's text.
func (a *app) say(format string, args ...any) {
	if a.held != nil {
		a.held.add(fmt.Sprintf(format, args...))
		return
	}
	lead := "sotto: "
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		if line = render.Plain(line); line != "" {
			fmt.Fprintln(a.stderr, lead+line)
			lead = "  "
		}
	}
}
