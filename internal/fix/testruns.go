package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sotto/internal/agent"
	"sotto/internal/run/testrun"
	"sotto/internal/source/pathkind"
)

// maxOutputTokens is the most of a command's output that the model and the record get.
const maxOutputTokens = 600

// runTests runs the named test, or all tests if name is empty. The edits to the paths in without are left out.
func (r *run) runTests(ctx context.Context, name string, without ...string) (o testrun.Outcome, err error) {
	only := testrun.Selection{Name: name}
	if name != "" { // Naming the test's file keeps a broken one elsewhere from failing the run.
		if _, only.Files, err = r.editedFiles(ctx); err != nil {
			return o, err
		}
	}
	o, err = r.runSelection(ctx, only, without)
	if err == nil && len(only.Files) > 0 && !ranAny(o) { // The test is in a file that was not edited.
		return testrun.Run(ctx, r.sandbox, r.commands.Test, testrun.Selection{Name: name})
	}
	return o, err
}

// runSelection runs tests on a clean checkout, so that nothing an earlier command wrote can affect them.
func (r *run) runSelection(ctx context.Context, only testrun.Selection, without []string) (testrun.Outcome, error) {
	if err := r.workspace.Checkout(ctx, without...); err != nil {
		return testrun.Outcome{}, err
	}
	return testrun.Run(ctx, r.sandbox, r.commands.Test, only)
}

func (r *run) editedFiles(ctx context.Context) (code, tests []string, err error) {
	edited, err := r.workspace.Edited(ctx)
	for _, f := range edited {
		if pathkind.IsTestFile(f.Path) {
			tests = append(tests, f.Path)
		} else {
			code = append(code, f.Path)
		}
	}
	return code, tests, err
}

// testFailed reports whether a test failed. A file or package that did not load in the baseline does not count.
func (r *run) testFailed(o testrun.Outcome) bool {
	return slices.ContainsFunc(o.Failed, func(name string) bool {
		return strings.Contains(name, "::") || !slices.Contains(r.baseline.Failed, name)
	})
}

func ranAny(o testrun.Outcome) bool { return len(o.Passed)+len(o.Failed) > 0 }

// allPassed reports whether the command succeeded, with at least one test passed and none failed.
func allPassed(o testrun.Outcome) bool {
	return o.Exit == 0 && o.Limit == "" && len(o.Passed) > 0 && len(o.Failed) == 0
}

// describe sums up a test run for the model, with the output of what failed.
func (r *run) describe(o testrun.Outcome) string {
	text := fmt.Sprintf("Exit code %d: %d passed, %d failed.", o.Exit, len(o.Passed), len(o.Failed))
	if o.Limit != "" {
		text += " It was stopped at the limit on " + o.Limit + "."
	}
	var output string
	for _, name := range o.Failed {
		output += name + ":\n" + o.Details[name] + "\n"
	}
	if output == "" && !allPassed(o) {
		output = o.Output
	}
	return strings.TrimSpace(text + "\n" + agent.Clip(r.Model, output, maxOutputTokens))
}

// regression says how a run of the whole suite is worse than the one before, or returns "".
func regression(before, after testrun.Outcome) string {
	if name, ok := firstMissing(after.Failed, before.Failed); ok {
		return "A test that did not fail before now does: " + name + "."
	}
	if after.Limit != "" || after.Exit != 0 && (before.Exit == 0 || len(after.Failed) == 0) {
		return "The whole suite no longer ends well."
	}
	if name, ok := firstMissing(before.Passed, after.Passed); ok {
		return "A test that passed before no longer runs: " + name + "."
	}
	return ""
}

// firstMissing returns the first of names that is not in sorted.
func firstMissing(names, sorted []string) (string, bool) {
	for _, name := range names {
		if _, found := slices.BinarySearch(sorted, name); !found {
			return name, true
		}
	}
	return "", false
}
