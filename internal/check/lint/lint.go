// Package lint is the check that runs the repository's linter. It also reads results that were made elsewhere, by a
// linter, a compiler or a forge's checks. A review does not repeat what any of these already report.
package lint

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"sotto/internal/check"
	"sotto/internal/config"
	"sotto/internal/run/sandbox"
	"sotto/models"
)

// cannotRun is the lowest exit code that is the shell's own, for a command that could not start or was killed.
const cannotRun = 126

// allClear matches the output of a linter that has nothing to report.
var allClear = regexp.MustCompile(
	`(?i)^\s*$|all checks passed|\b(no|0) (issues|problems|errors|offenses)\b|"results":\s*\[\s*\]`)

// Check runs the lint commands of the folders that a change touches.
type Check struct{}

// Source names the check. It has no findings of its own.
func (Check) Source() models.Source { return models.SourceLint }

// Run returns the linter's results on the changed files, and a warning if they may be missing or incomplete.
func (Check) Run(ctx context.Context, in check.Input) (check.Result, error) {
	var all check.Result
	for _, suite := range in.Suites() {
		if suite.Lint == "" {
			continue
		}
		result, err := lintFolder(ctx, in, suite)
		if all.Add(result.About(suite)); err != nil {
			return all, err
		}
	}
	return all, nil
}

func lintFolder(ctx context.Context, in check.Input, suite config.Suite) (check.Result, error) {
	box, err := in.Sandbox.Checkout(ctx, "")
	if err != nil {
		return check.Result{}, err
	}
	run, err := box.In(suite.Dir).Run(ctx, sandbox.Command{Line: suite.Lint})
	if err != nil {
		return check.Result{}, fmt.Errorf("run the linter: %w", err)
	}
	var paths []string
	for _, file := range in.Change.Files {
		if suite.Holds(file.Path) {
			paths = append(paths, file.Path)
		}
	}
	found, err := Read(strings.NewReader(run.Output), paths)
	result := check.Result{Diagnostics: found.Diagnostics}
	switch {
	case run.Limit != "" || run.Exit >= cannotRun:
		result.Warn("The linter did not run to its end: it %s.", run.Ending())
	case err != nil:
		result.Warn("The linter's output could not be read: %v.", err)
	case found.WhyNone != "" && (run.Exit != 0 || !allClear.MatchString(run.Output)):
		result.Warn("The linter %s, and its output gave no result: %s.", run.Ending(), found.WhyNone)
	}
	return result, nil
}
