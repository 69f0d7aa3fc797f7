// Package check is the frame for checks. A check is a program that examines a change without a model, such as
// the search for secrets or the repository's tests. Each check is one package in this folder.
//
// docs/architecture.md has the steps to add one.
//
// The pipeline runs the checks before the model reads the change, so that the model can be told what they found.
// Their findings skip the judge. They are then filtered by policy, merged and dismissed in the same way as the model's.
package check

import (
	"context"
	"fmt"

	"sotto/internal/config"
	"sotto/internal/git"
	"sotto/internal/secret"
	"sotto/internal/source/syntax"
	"sotto/models"
	"sotto/review"
)

// A Check examines a change.
type Check interface {
	// Source is the source of the check's findings, and its key under review.checks.
	Source() models.Source
	// Run returns an empty Result if it has nothing to do. An error makes the review incomplete.
	Run(ctx context.Context, in Input) (Result, error)
}

// An Input is what a check works on. A check does not modify it.
type Input struct {
	// Change has all of its files, even those that the check does not cover. Secrets are masked in it, in
	// what Diff and TargetTree give and in what the sandbox prints, but not in the sandbox's files.
	Change models.Change
	// Secrets holds those that the change brings in.
	Secrets secret.Search
	// Diff gives the files before and after the change. It is nil if the change is a patch with no repository.
	Diff *git.Diff
	// TargetTree is the branch that the change goes into, and the only place to read a check's own settings from.
	// It may be nil.
	TargetTree review.Tree
	Settings   config.Settings
	// Syntax parses source files, and remembers the trees that other parts of the review have asked for.
	Syntax *syntax.Parser
	// Covers reports whether findings on a path count. The others are dropped, so a check need not look for them.
	Covers func(path string) bool
	// MayRun is true if this review may run programs.
	MayRun bool
	// Commands are the repository's test and lint commands. They are empty unless MayRun is true.
	Commands config.Commands
	// Sandbox is the only place to run programs on the change's code. It may be used only if MayRun is true.
	Sandbox *Sandbox
}

// Suites returns the commands that the change calls for. A file that moved counts in both its folders.
func (in Input) Suites() []config.Suite { return in.Commands.Suites(ChangedPaths(in.Change)) }

// ChangedPaths returns the paths of a change's files, before it and after.
func ChangedPaths(change models.Change) (paths []string) {
	for _, file := range change.Files {
		if paths = append(paths, file.Path); file.OldPath != "" && file.OldPath != file.Path {
			paths = append(paths, file.OldPath)
		}
	}
	return paths
}

// A Result is what a check says about a change.
type Result struct {
	// Findings are defects that the change brought in, and that the check has proved. Set Path, the lines, Code,
	// Severity, Category (one of review.Policy's), Title, Evidence and Fix. Set Key too if a finding should be known
	// again by something other than its words and its line. The review fills in the rest. A finding about a
	// whole file has the line 0: it is shown in the summary, and can still fail the review.
	Findings []models.Finding
	// Diagnostics are what the author's own tools already report. The model is told not to repeat them.
	Diagnostics []models.Diagnostic
	// Warnings are sentences for the report that do not affect its verdict.
	Warnings []string
	// Notices are sentences for whoever runs sotto. They are never posted, so they may name its files.
	Notices []string
	// Dependencies is set only by the check of that name.
	Dependencies models.Dependencies
	// Gaps are sentences that say why the check reached no conclusion. A review with a gap is incomplete.
	Gaps []string
	// Partial is true if the check may have missed findings, as when it stopped at a limit. It keeps the check's
	// earlier findings open, where they would otherwise be fixed by not being raised again. So does a gap.
	Partial bool
	// Unread says the same of only some paths, or of the findings with some keys, so that the others can be fixed.
	Unread []string
}

// Add merges another result into r.
func (r *Result) Add(other Result) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Diagnostics = append(r.Diagnostics, other.Diagnostics...)
	r.Warnings = append(r.Warnings, other.Warnings...)
	r.Notices = append(r.Notices, other.Notices...)
	if len(other.Dependencies.Changes) > 0 {
		r.Dependencies = other.Dependencies
	}
	r.Gaps = append(r.Gaps, other.Gaps...)
	r.Unread = append(r.Unread, other.Unread...)
	r.Partial = r.Partial || other.Partial
}

// About returns the result with each sentence saying which folder's commands it comes from.
func (r Result) About(suite config.Suite) Result {
	if suite.Dir == "" {
		return r
	}
	prefixed := func(sentences []string) (all []string) {
		for _, sentence := range sentences {
			all = append(all, suite.Dir+": "+sentence)
		}
		return all
	}
	r.Warnings, r.Gaps = prefixed(r.Warnings), prefixed(r.Gaps)
	return r
}

// Warn adds a warning, formatted as by fmt.Sprintf.
func (r *Result) Warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Gap adds a gap, formatted as by fmt.Sprintf.
func (r *Result) Gap(format string, args ...any) {
	r.Gaps = append(r.Gaps, fmt.Sprintf(format, args...))
}
