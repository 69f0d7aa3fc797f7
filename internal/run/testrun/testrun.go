// Package testrun knows test runners: how to make them list and select tests, and how to read what they print.
//
// A test's name is its package, file or class, then "::", then its name there: "example.com/m/cart::TestAdd/empty",
// "tests/test_cart.py::test_add", "cart.test.js::Cart::adds". A package or file that does not load has only the
// first part.
package testrun

import (
	"context"
	"fmt"
	"maps"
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

// An Outcome lists the selected tests, in order of name. Skipped tests are in neither list.
// Exit is the command's own, so it may be that of other tests where a runner cannot select, and 0 though none ran.
type Outcome struct {
	sandbox.Result
	Passed, Failed []string
	Details        map[string]string // each failed test's own output
}

// Finished reports whether the runner came to an orderly end: it succeeded, named what failed, or found no test.
// It is false after a crash, at a limit, and for a failure that names no test.
func (o Outcome) Finished() bool {
	const noTests = 5 // The exit code of pytest and unittest when there is nothing to run.
	foundNone := o.Exit == noTests && strings.Contains(strings.ToLower(o.Output), "no tests ran")
	return o.Limit == "" && (o.Exit == 0 || len(o.Failed) > 0 || foundNone)
}

// A test is one verdict. With no name, it is that of a package or file that failed as a whole.
type test struct {
	group, name string
	failed      bool
	detail      string
}

func (t test) id() string {
	if t.group == "" || t.name == "" {
		return t.group + t.name
	}
	return t.group + "::" + t.name
}

// Run runs line, a trusted command that is or wraps a test runner. It may run it again if the runner refuses a way
// of selecting.
func Run(ctx context.Context, r Runner, line string, only Selection) (Outcome, error) {
	if only.Name != "" && !ValidName(only.Name) {
		return Outcome{}, fmt.Errorf("%q cannot be a test's name: use letters, digits, spaces and %s",
			only.Name, namePunctuation)
	}
	p := plan{line: strings.TrimSpace(line), only: only}
	for {
		command := p.command()
		result, err := r.Run(ctx, command)
		if err != nil {
			return Outcome{}, fmt.Errorf("run the tests: %w", err)
		}
		tests := parse(result.Output)
		if result.Limit != "" || !p.revise(command, result, tests) {
			return outcome(result, p.keepSelected(tests, len(command.Args) > 0)), nil
		}
	}
}

var colours = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]|\r`)

// parse reads every format, since a wrapper may run several runners.
func parse(output string) []test {
	lines := strings.Split(colours.ReplaceAllString(output, ""), "\n")
	tests := slices.Concat(parseGo(lines), parsePytest(lines), parseNode(lines), parseMaven(lines), parseUnittest(lines))
	if len(tests) == 0 { // the lines of TAP are too plain to tell from what another runner's tests print
		return parseTAP(lines)
	}
	return tests
}

// outcome counts a name that both passed and failed as failed.
func outcome(result sandbox.Result, tests []test) Outcome {
	passed, details := map[string]bool{}, map[string]string{}
	for _, t := range tests {
		if t.failed {
			details[t.id()] = strings.Trim(details[t.id()]+"\n"+t.detail, "\n")
		} else {
			passed[t.id()] = true
		}
	}
	for id := range details {
		delete(passed, id)
	}
	return Outcome{result, slices.Sorted(maps.Keys(passed)), slices.Sorted(maps.Keys(details)), details}
}

// joinUntil joins lines up to the first that end matches.
func joinUntil(lines []string, end *regexp.Regexp) string {
	if i := slices.IndexFunc(lines, end.MatchString); i >= 0 {
		lines = lines[:i]
	}
	return strings.Join(lines, "\n")
}
