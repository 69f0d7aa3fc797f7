// Package tests backs a review with what the linter and the tests say of the change.
package tests

import (
	"context"

	"sotto/internal/config"
	"sotto/internal/git"
	"sotto/internal/pipeline/target"
	"sotto/internal/run/sandbox"
	"sotto/internal/run/testrun"
)

// A Result says how far the linter and the tests got. What they found is added to the target's input.
type Result struct {
	// Warnings are remarks for the report that do not affect its verdict.
	Warnings []string
	// TestsRan reports whether the tests ran on the head to a conclusive end. If so, an earlier
	// finding about a broken test that is not raised again has been fixed.
	TestsRan bool
	// Gaps say why the tests, though asked for, gave no conclusion. A review with a gap is incomplete.
	Gaps []string
}

// Run runs the linter and the tests, and adds what they say of the change to the target's input.
// An error means that they could not be started.
func Run(ctx context.Context, t *target.Target, s config.Settings, unconfined bool) (Result, error) {
	commands := s.CommandsFor(t.Repository)
	if commands == (config.Commands{}) {
		advice := testrun.AdviseCommands(ctx, t.Diff)
		return Result{Warnings: []string{"Nothing was run, as no test or lint command is set. " + advice}}, nil
	}
	if len(t.Input.Change.Files) == 0 {
		return Result{}, nil
	}
	bench, err := t.Diff.Workspace(ctx)
	if err != nil {
		return Result{}, err
	}
	box, err := sandbox.New(ctx, sandbox.OptionsFrom(s, bench.Dir(), unconfined))
	if err != nil {
		return Result{}, err
	}
	defer box.Close()

	r := &runner{target: t, bench: bench, box: box, commands: commands}
	if commands.Lint != "" {
		err = r.lint(ctx)
	}
	if commands.Test != "" && err == nil {
		err = r.test(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	return r.result, nil
}

// A runner runs the commands for one change, and collects the result.
type runner struct {
	target   *target.Target
	bench    *git.Workspace
	box      *sandbox.Box
	commands config.Commands
	result   Result
}

func (r *runner) warn(sentence string) { r.result.Warnings = append(r.result.Warnings, sentence) }
