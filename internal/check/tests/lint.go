package tests

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"sotto/internal/check/lint"
	"sotto/internal/run/sandbox"
)

// cannotRun is the lowest exit code that is the shell's own, for a command that could not start or was killed.
const cannotRun = 126

// allClear matches the output of a linter that has nothing to report.
var allClear = regexp.MustCompile(
	`(?i)^\s*$|all checks passed|\b(no|0) (issues|problems|errors|offenses)\b|"results":\s*\[\s*\]`)

// lint adds the linter's results on the changed files to the input, or warns that it gave none.
func (r *runner) lint(ctx context.Context) error {
	if err := r.bench.Checkout(ctx); err != nil {
		return err
	}
	run, err := r.box.Run(ctx, sandbox.Command{Line: r.commands.Lint})
	if err != nil {
		return fmt.Errorf("run the linter: %w", err)
	}
	results, err := lint.Read(strings.NewReader(run.Output), r.target.Paths())
	r.target.Input.Diagnostics = append(r.target.Input.Diagnostics, results.Diagnostics...)
	switch {
	case run.Limit != "" || run.Exit >= cannotRun:
		r.warn(fmt.Sprintf("The linter did not run to its end: it %s.", ending(run)))
	case err != nil:
		r.warn(fmt.Sprintf("The linter's output could not be read: %v.", err))
	case results.WhyNone != "" && (run.Exit != 0 || !allClear.MatchString(run.Output)):
		r.warn(fmt.Sprintf("The linter %s, and its output gave no result: %s.", ending(run), results.WhyNone))
	}
	return nil
}

// ending says how a command ended, in words that follow its name.
func ending(run sandbox.Result) string {
	if run.Limit != "" {
		return "was stopped at the limit on " + run.Limit
	}
	return fmt.Sprintf("ended with exit code %d", run.Exit)
}
