package pipeline

import (
	"context"
	"slices"

	"sotto/internal/check"
	"sotto/internal/check/lint"
	"sotto/internal/check/tests"
	"sotto/internal/config"
	"sotto/internal/run/testrun"
	"sotto/review"
)

// checks lists every check, in the order in which they run. Package check says how to write one.
// A check that cannot be started stops those after it, so the ones that need the sandbox come last.
func checks() []check.Check {
	return []check.Check{
		lint.Check{},
		tests.Check{},
	}
}

// runChecks returns the results of all the checks together. With an error, it returns those gathered before it.
func (req Request) runChecks(ctx context.Context) (check.Result, error) {
	t := req.Target
	box := &check.Sandbox{Repository: t.Diff, Settings: req.Settings, Unconfined: req.Unconfined}
	defer box.Close()
	in := check.Input{Change: t.Input.Change, Repository: t.Diff, Sandbox: box}

	var all check.Result
	if req.Commands != SkipCommands {
		in.Commands = req.Settings.CommandsFor(t.Repository)
		if in.Commands == (config.Commands{}) {
			all.Warn("Nothing was run, as no test or lint command is set. %s", testrun.AdviseCommands(ctx, t.Diff))
		}
	}
	if len(in.Change.Files) == 0 {
		return all, nil
	}
	for _, c := range checks() {
		result, err := c.Run(ctx, in)
		if err != nil {
			return all, err
		}
		all.Add(result)
	}
	return all, nil
}

// withResult returns a review's input with what the checks found.
func withResult(in review.Input, checked check.Result) review.Input {
	in.Proven = slices.Concat(in.Proven, checked.Findings)
	in.Diagnostics = slices.Concat(in.Diagnostics, checked.Diagnostics)
	in.TestsRan = checked.TestsRan
	in.ChecksRan = len(checked.Gaps) == 0
	return in
}
