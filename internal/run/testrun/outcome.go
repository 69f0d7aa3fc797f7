package testrun

import (
	"maps"
	"slices"
	"strings"

	"sotto/internal/run/sandbox"
)

// An Outcome lists the selected tests, in order of name. Skipped tests are in no list.
// Exit is the command's own, so it may be 0 though no test ran. But it is 0 if the selected tests passed and only
// others failed, since not every runner can leave those out.
type Outcome struct {
	sandbox.Result
	Passed, Failed []string
	// Errored has those of Failed that failed other than at an assertion, where the runner tells.
	Errored []string
	// Details has each failed test's own output, with its stack if the runner gives one.
	Details map[string]string
	// Unbuilt is true if something failed to compile, load or be collected.
	Unbuilt bool
	// Missing names the packages and programs that were not found. A module of the project's own can look the same.
	Missing []string
	// Needs says which of Missing each failed test lacked. The key "" is for a run that failed and named no test.
	Needs map[string][]string
	// Unreadable says why some results could not be read, if so. Passed is then empty.
	Unreadable string
}

// Finished reports whether the runner came to an orderly end: it succeeded, named what failed, or found no test.
// It is false after a crash, at a limit, for a failure that names no test, and if the results cannot be read.
func (o Outcome) Finished() bool {
	const noTests = 5 // The exit code of pytest and unittest when there is nothing to run.
	foundNone := o.Exit == noTests && strings.Contains(strings.ToLower(o.Output), "no tests ran")
	return o.Limit == "" && o.Unreadable == "" && (o.Exit == 0 || len(o.Failed) > 0 || foundNone)
}

// Ending says how the command ended, in words that can follow its name in a sentence.
func (o Outcome) Ending() string {
	if o.Unreadable != "" {
		return o.Result.Ending() + " and left results that cannot be read (" + o.Unreadable + ")"
	}
	return o.Result.Ending()
}

// A test is one verdict. With no name, it is that of a package or file that failed as a whole.
type test struct {
	group, name string
	failed      bool
	errored     bool // it failed other than at an assertion
	detail      string
}

func (t test) id() string {
	if t.group == "" || t.name == "" {
		return t.group + t.name
	}
	return t.group + "::" + t.name
}

func anyFailed(tests []test) bool {
	return slices.ContainsFunc(tests, func(t test) bool { return t.failed })
}

// newOutcome counts a name that both passed and failed as failed.
func newOutcome(result sandbox.Result, tests []test, unreadable error) Outcome {
	o := Outcome{Result: result, Details: map[string]string{}}
	passed, errored, details := map[string]bool{}, map[string]bool{}, map[string][]string{}
	for _, t := range tests {
		if !t.failed {
			passed[t.id()] = true
			continue
		}
		details[t.id()] = append(details[t.id()], strings.Trim(t.detail, "\n"))
		if t.errored || t.name == "" {
			errored[t.id()] = true
		}
		o.Unbuilt = o.Unbuilt || t.name == ""
	}
	for id, parts := range details {
		o.Details[id] = strings.Join(slices.Compact(parts), "\n")
		delete(passed, id)
	}
	if unreadable != nil {
		o.Unreadable, passed = unreadable.Error(), nil
	}
	o.Passed, o.Failed, o.Errored = sortedKeys(passed), sortedKeys(details), sortedKeys(errored)
	o.findMissing()
	return o
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
