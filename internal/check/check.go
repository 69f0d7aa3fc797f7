// Package check is the frame for checks. A check is a program that examines a change without a model, such as
// the repository's linter or its tests. Each check is one package in this folder.
//
// To add a check:
//
//  1. Make a package beside [sotto/internal/check/lint], with a type that implements [Check].
//  2. Add that type to the list in internal/pipeline/checks.go.
//
// The pipeline runs the checks before the model reads the change, and puts their results in the review.
package check

import (
	"context"
	"fmt"

	"sotto/internal/config"
	"sotto/internal/git"
	"sotto/models"
)

// A Check examines a change.
type Check interface {
	// Run returns an empty Result if it has nothing to do, and an error only if it could not be started.
	Run(ctx context.Context, in Input) (Result, error)
}

// An Input is what a check works on. A check does not modify it.
type Input struct {
	// Change has at least one file.
	Change models.Change
	// Repository gives the files before and after the change. It is nil if the change is a patch with no repository.
	Repository *git.Diff
	// Commands are the repository's shell lines. They are empty unless this review may run them.
	Commands config.Commands
	// Sandbox is the only place to run those, or any of the change's code. It may be used only if a command is set.
	Sandbox *Sandbox
}

// A Result is what a check says about a change.
type Result struct {
	// Findings are defects that the check has proved. No model judges them, and one is fixed once the
	// checks run without raising it. Set Path, the lines, Code, Severity, Category (one of
	// review.Policy's), Title, Evidence and Fix. The review fills in the rest.
	Findings []models.Finding
	// Diagnostics are what the author's own tools already report. The model is told not to repeat them.
	Diagnostics []models.Diagnostic
	// Warnings are sentences for the report that do not affect its verdict.
	Warnings []string
	// Gaps are sentences that say why the check reached no conclusion. A review with a gap is incomplete.
	Gaps []string
	// TestsRan reports whether the tests ran on the head to a conclusive end. If so, an earlier
	// finding about a broken test that is not raised again has been fixed.
	TestsRan bool
}

// Add merges another result into r.
func (r *Result) Add(other Result) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Diagnostics = append(r.Diagnostics, other.Diagnostics...)
	r.Warnings = append(r.Warnings, other.Warnings...)
	r.Gaps = append(r.Gaps, other.Gaps...)
	r.TestsRan = r.TestsRan || other.TestsRan
}

// Warn adds a warning, formatted as by fmt.Sprintf.
func (r *Result) Warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Gap adds a gap, formatted as by fmt.Sprintf.
func (r *Result) Gap(format string, args ...any) {
	r.Gaps = append(r.Gaps, fmt.Sprintf(format, args...))
}
