package fix

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"sotto/internal/agent"
	"sotto/internal/fixrecord"
	"sotto/internal/run/sandbox"
	"sotto/internal/run/testrun"
	"sotto/internal/source/pathkind"
)

// shownTokens is the most of a command's output that the model and the record get.
const shownTokens = 600

// test runs one test, or all, on a clean copy of the files without the edits to some.
func (r *run) test(ctx context.Context, name string, without ...string) (testrun.Outcome, error) {
	if err := r.bench.Checkout(ctx, without...); err != nil {
		return testrun.Outcome{}, err
	}
	only := testrun.Selection{Name: name}
	if name != "" { // Naming the test's file keeps a broken one elsewhere from failing the run.
		var err error
		if _, only.Files, err = r.editedFiles(ctx); err != nil {
			return testrun.Outcome{}, err
		}
	}
	outcome, err := testrun.Run(ctx, r.box, r.commands.Test, only)
	if err == nil && len(only.Files) > 0 && len(outcome.Passed)+len(outcome.Failed) == 0 { // It is in another file.
		return testrun.Run(ctx, r.box, r.commands.Test, testrun.Selection{Name: name})
	}
	return outcome, err
}

func (r *run) editedFiles(ctx context.Context) (code, tests []string, err error) {
	edited, err := r.bench.Edited(ctx)
	for _, f := range edited {
		if pathkind.IsTestFile(f.Path) {
			tests = append(tests, f.Path)
		} else {
			code = append(code, f.Path)
		}
	}
	return code, tests, err
}

// red reports whether a test failed. A file or package that did not load before does not count.
func (r *run) red(o testrun.Outcome) bool {
	return slices.ContainsFunc(o.Failed, func(name string) bool {
		return strings.Contains(name, "::") || !slices.Contains(r.before.Failed, name)
	})
}

// green is the only outcome that can vouch for a change.
func green(o testrun.Outcome) bool {
	return o.Exit == 0 && o.Limit == "" && len(o.Passed) > 0 && len(o.Failed) == 0
}

func (r *run) describe(o testrun.Outcome) string {
	text := fmt.Sprintf("Exit code %d: %d passed, %d failed.", o.Exit, len(o.Passed), len(o.Failed))
	if o.Limit != "" {
		text += " It was stopped at the limit on " + o.Limit + "."
	}
	var output string
	for _, name := range o.Failed {
		output += name + ":\n" + o.Details[name] + "\n"
	}
	if output == "" && !green(o) {
		output = o.Output
	}
	return strings.TrimSpace(text + "\n" + agent.Clip(r.Model, output, shownTokens))
}

// worse says how a run of the whole suite falls short of the one before, or returns "".
func worse(before, after testrun.Outcome) string {
	broken := slices.DeleteFunc(slices.Clone(after.Failed), func(name string) bool {
		return slices.Contains(before.Failed, name)
	})
	passed := map[string]bool{}
	for _, name := range after.Passed {
		passed[name] = true
	}
	lost := slices.DeleteFunc(slices.Clone(before.Passed), func(name string) bool { return passed[name] })
	switch {
	case len(broken) > 0:
		return "A test that did not fail before now does: " + broken[0] + "."
	case after.Limit != "", after.Exit != 0 && (before.Exit == 0 || len(after.Failed) == 0):
		return "The whole suite no longer ends well."
	case len(lost) > 0:
		return "A test that passed before no longer runs: " + lost[0] + "."
	}
	return ""
}

// prepare learns which tests fail already, and gets a smoke test if there are none.
func (r *run) prepare(ctx context.Context) (ready bool, err error) {
	const cannotRun, notFound = 126, 127
	r.logf("running the tests as they are")
	if r.before, err = r.test(ctx, ""); err != nil {
		return false, err
	}
	r.done.Failing = append(r.done.Failing, r.before.Failed...)
	all, err := r.bench.List(ctx, ".")
	switch ran := len(r.before.Passed)+len(r.before.Failed) > 0; {
	case err != nil:
		return false, err
	case r.before.Limit != "", !ran && (r.before.Exit == cannotRun || r.before.Exit == notFound ||
		slices.ContainsFunc(all, pathkind.IsTestFile)):
		return false, fmt.Errorf("%w: before any change, the test command does not work in the sandbox, or lists no test "+
			"in a form that sotto reads. %s",
			ErrSetup, r.describe(r.before))
	case ran:
		return true, nil
	}
	r.logf("no test ran, so a smoke test comes first")
	first := &r.done.Tasks[slices.IndexFunc(r.done.Tasks, func(t fixrecord.Task) bool {
		return t.State == fixrecord.Planned
	})]
	why, err := r.smoke(ctx, first)
	for i := range r.done.Tasks {
		if t := &r.done.Tasks[i]; why != "" && t.State == fixrecord.Planned {
			t.State, t.Detail = fixrecord.NeedsHuman, "The test command ran no test, and no smoke test could be added. "+why
		}
	}
	return why == "", err
}

// runTool lets the model pick a command, and add no more than a test's name.
func (r *run) runTool() agent.Tool {
	commands := []string{"test"}
	if r.commands.Lint != "" {
		commands = append(commands, "lint")
	}
	return agent.Tool{
		Name: "run", Help: "runs a command. test is one test's name, or empty for all.",
		Fields: []agent.Field{{Name: "command", OneOf: commands}, {Name: "test"}},
		Do: func(ctx context.Context, a agent.Action) (string, bool, error) {
			if a["command"] == "lint" && r.commands.Lint != "" {
				if err := r.bench.Checkout(ctx); err != nil {
					return "", false, err
				}
				result, err := r.box.Run(ctx, sandbox.Command{Line: r.commands.Lint})
				return fmt.Sprintf("Exit code %d.\n%s", result.Exit, agent.Clip(r.Model, result.Output, shownTokens)), false, err
			}
			name, mistake := testName(a)
			if mistake != "" {
				return mistake, false, nil
			}
			outcome, err := r.test(ctx, name)
			return r.describe(outcome), false, err
		},
	}
}

func testName(a agent.Action) (name, mistake string) {
	if name = strings.TrimSpace(a["test"]); name != "" && !testrun.ValidName(name) {
		return "", "That is not a test's name. Give the name alone, with no options. It may hold letters, digits, spaces " +
			"and _-.,:/=+@, so rename a new test that has more."
	}
	return name, ""
}

// nearbyTests returns a few test files, those most like a file first.
func (r *run) nearbyTests(ctx context.Context, file string) ([]string, error) {
	const most = 5
	all, err := r.bench.List(ctx, ".")
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	distance := func(test string) (d int) {
		if !strings.Contains(path.Base(test), stem) {
			d += 2
		}
		if path.Dir(test) != path.Dir(file) {
			d++
		}
		return d
	}
	tests := slices.DeleteFunc(all, func(name string) bool {
		return !pathkind.IsTestFile(name) || path.Ext(name) != path.Ext(file)
	})
	slices.SortStableFunc(tests, func(a, b string) int { return distance(a) - distance(b) })
	return tests[:min(len(tests), most)], err
}
