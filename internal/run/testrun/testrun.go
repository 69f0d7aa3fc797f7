// Package testrun knows test runners: how to make them list and select tests, and how to read their results.
//
// Results are read as JUnit XML from every runner that can write it or take a reporter. The scripts in the folder
// hooks arrange that inside the sandbox. The output of go test, unittest and cargo test is read as text.
//
// A test's name is its package, file or class, then "::", then its name there: "example.com/m/cart::TestAdd/empty",
// "tests/test_cart.py::test_add", "cart.test.js::Cart::adds". A package or file that does not load has only the
// first part.
package testrun

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sotto/internal/run/sandbox"
)

// A Runner runs a command in the tree.
type Runner interface {
	Run(ctx context.Context, command sandbox.Command) (sandbox.Result, error)
}

// A Selection is one test by name, or the tests for some changed files. Its zero value is everything.
type Selection struct {
	Name  string // matched literally, alone or after its file or parents; it includes subtests and parameters
	Files []string
}

// Options are what a repository may say of its tests, beside their command.
type Options struct {
	// Results has glob patterns for the JUnit XML files that the command writes, from the folder in which it runs.
	// If there are any, no other results are read.
	Results []string
}

// Run is Options.Run with no options.
func Run(ctx context.Context, r Runner, line string, only Selection) (Outcome, error) {
	return Options{}.Run(ctx, r, line, only)
}

// Run runs line, a trusted command that is or wraps a test runner. It may run it again if the runner refuses a way
// of selecting.
func (o Options) Run(ctx context.Context, r Runner, line string, only Selection) (Outcome, error) {
	p := plan{line: strings.TrimSpace(line), only: only, results: o.Results}
	if p.line == "" {
		return Outcome{}, errors.New("the test command is empty")
	} else if only.Name != "" && !ValidName(only.Name) {
		return Outcome{}, fmt.Errorf("%q cannot be a test's name", only.Name)
	}
	for {
		files := resultFiles{patterns: o.Results}
		command := p.command()
		command.Collect = files.read
		result, err := r.Run(ctx, command)
		if err != nil {
			return Outcome{}, fmt.Errorf("run the tests: %w", err)
		}
		tests := allTests(result.Output, files)
		if result.Limit == "" && p.revise(result.Output, tests, files.hooked) {
			continue
		}
		if len(o.Results) > 0 && len(tests) == 0 && result.Exit == 0 && only.Name == "" && !files.named {
			files.fail(fmt.Errorf("it wrote no file that matches %s", strings.Join(o.Results, " or ")))
		}
		selected := p.keepSelected(slices.Clone(tests))
		if result.Limit == "" && len(selected) > 0 && anyFailed(tests) && !anyFailed(selected) {
			result.Exit = 0
		}
		return newOutcome(result, selected, files.err), nil
	}
}

var colours = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]|\r`)

// allTests reads every format, since a wrapper may run several runners.
func allTests(output string, files resultFiles) []test {
	lines := strings.Split(colours.ReplaceAllString(output, ""), "\n")
	tests := slices.Concat(files.tests, parseLoadErrors(lines))
	if len(files.patterns) > 0 {
		return tests
	}
	tests = slices.Concat(tests, parseGo(lines), parseUnittest(lines), parseCargo(lines))
	// Any other XML file may be a test's data, and TAP is too plain to tell from what a test prints.
	if len(tests) == 0 {
		tests = files.others
	}
	if len(tests) == 0 {
		tests = parseTAP(lines)
	}
	return tests
}

// joinUntil joins lines up to the first that end matches, and stops at a length that is enough for any one failure.
func joinUntil(lines []string, end *regexp.Regexp) string {
	const maxLines = 500
	lines = lines[:min(len(lines), maxLines)]
	if i := slices.IndexFunc(lines, end.MatchString); i >= 0 {
		lines = lines[:i]
	}
	return strings.Join(lines, "\n")
}
