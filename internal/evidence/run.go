// Package evidence backs a review with what the linter and the tests say of the change.
package evidence

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sotto/internal/config"
	"sotto/internal/diagnostics"
	"sotto/internal/git"
	"sotto/internal/sandbox"
	"sotto/internal/source/pathkind"
	"sotto/internal/suite"
	"sotto/internal/target"
	"sotto/models"
)

// How much of a failure goes in a finding.
const (
	mostTests  = 3
	mostOutput = 1500
)

// A Result says how far the linter and the tests got. What they found is added to the target's input.
type Result struct {
	// Warnings are remarks for the report that do not affect its verdict.
	Warnings []string
	// TestsRan reports whether the tests ran on the head to a conclusive end. If so, an earlier
	// finding about a broken test that is not raised again has been fixed.
	TestsRan bool
	// Gaps say why the tests, though asked for, gave no conclusion. A review with a gap is incomplete.
	Gaps []string
}

// Run runs the linter and the tests for the changed files, and adds what they say to the target's input.
func Run(ctx context.Context, t *target.Target, s config.Settings, unconfined bool) (Result, error) {
	commands := s.CommandsFor(t.Repository)
	if commands == (config.Commands{}) {
		advice := config.AdviseCommands(ctx, t.Diff)
		return Result{Warnings: []string{"Nothing was run, as no test or lint command is set. " + advice}}, nil
	}
	head, err := t.Diff.Bench(ctx)
	if err != nil {
		return Result{}, err
	}
	box, err := sandbox.New(ctx, s.SandboxFor(head.Dir(), unconfined))
	if err != nil {
		return Result{}, err
	}
	defer box.Close()
	r := runner{t, head, box, commands}
	var result Result
	for _, step := range []func(context.Context) (string, error){r.lint, r.test} {
		warning, err := step(ctx)
		if err != nil {
			return Result{}, err
		} else if warning != "" {
			result.Warnings = append(result.Warnings, warning)
		}
	}
	return result, nil
}

type runner struct {
	*target.Target
	bench    *git.Bench
	box      *sandbox.Box
	commands config.Commands
}

func (r runner) lint(ctx context.Context) (warning string, err error) {
	if r.commands.Lint == "" {
		return "", nil
	}
	if err := r.bench.Checkout(ctx); err != nil {
		return "", err
	}
	result, err := r.box.Run(ctx, sandbox.Command{Line: r.commands.Lint})
	if err != nil {
		return "", err
	}
	found, unread := diagnostics.Read(strings.NewReader(result.Output), r.Paths())
	r.Input.Diagnostics = append(r.Input.Diagnostics, found...)
	const cannotRun = 126 // From here up, the exit code is the shell's.
	if unread != nil || result.Limit != "" || result.Exit >= cannotRun {
		warning = "The linter did not run to its end, or its output could not be read."
	}
	return warning, nil
}

func (r runner) tests(ctx context.Context) (suite.Outcome, error) {
	if err := r.bench.Checkout(ctx); err != nil {
		return suite.Outcome{}, err
	}
	return suite.Run(ctx, r.box, r.commands.Test, suite.Selection{Files: r.Paths()})
}

// test finds the tests that pass on the base and fail on the head, twice, so
// that one that is merely flaky is seldom blamed on the change.
func (r runner) test(ctx context.Context) (warning string, err error) {
	if r.commands.Test == "" || r.Diff.Base() == "" {
		return "", nil
	}
	head, err := r.tests(ctx)
	switch {
	case err != nil:
		return "", err
	case head.Limit != "":
		return "The tests were stopped at the limit on " + head.Limit + ".", nil
	case len(head.Passed)+len(head.Failed) == 0:
		return "No test was run for the changed files.", nil
	case len(head.Failed) == 0:
		return "", nil
	}
	again, err := r.tests(ctx)
	if err == nil {
		err = r.bench.Reset(ctx, r.Diff.Base())
	}
	if err != nil {
		return "", err
	}
	base, err := r.tests(ctx)
	broken := slices.DeleteFunc(head.Failed, func(name string) bool {
		// What no longer builds fails under the name of its package or file.
		passed := slices.ContainsFunc(base.Passed, func(old string) bool { return strings.HasPrefix(old+"::", name+"::") })
		return !passed || slices.Contains(base.Failed, name) || !slices.Contains(again.Failed, name)
	})
	for _, name := range broken[:min(len(broken), mostTests)] {
		if f, ok := r.finding(name, head.Details[name]); ok {
			r.Input.Proven = append(r.Input.Proven, f)
		}
	}
	if len(broken) > len(r.Input.Proven) {
		warning = fmt.Sprintf("Tests that pass on the base and fail with this change: %d.", len(broken))
	}
	return warning, err
}

// finding stands on the changed line that is likeliest to be the cause: one that the
// output names, else the first in a file that is like the test's name, or is no test.
func (r runner) finding(test, output string) (f models.Finding, ok bool) {
	best := -1
	for _, file := range r.Input.Change.Files {
		base := path.Base(file.Path)
		rank := 0
		if !pathkind.IsTestFile(file.Path) {
			rank += 4
		}
		if strings.Contains(test+output, strings.TrimSuffix(base, path.Ext(base))) {
			rank += 2
		}
		named := namedLines(output, base)
		for _, line := range changedLines(file) {
			if score := rank + len(slices.DeleteFunc(slices.Clone(named), func(n int) bool { return n != line.Number })); score > best {
				best, f = score, models.Finding{Path: file.Path, StartLine: line.Number, EndLine: line.Number, Code: strings.ToValidUTF8(line.Text, "\ufffd")}
			}
		}
	}
	f.Severity, f.Category, f.Confidence, f.AlsoAt = models.SeverityMajor, "regression", 100, []models.Place{}
	f.Title = fmt.Sprintf("This change breaks %.90s", test)
	f.Evidence = fmt.Sprintf("It passes on the base, and failed twice with this change. The cause may be on another changed line.\n```\n%.*s\n```",
		mostOutput, strings.ReplaceAll(strings.TrimSpace(output), "```", "'''"))
	f.Fix = "Mend the change, or update the test if the new behaviour is meant."
	return f, best >= 0
}

func namedLines(output, file string) (numbers []int) {
	for _, match := range regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(file, ""))+`(?::|", line )(\d+)`).FindAllStringSubmatch(output, 20) {
		n, _ := strconv.Atoi(match[1])
		numbers = append(numbers, n)
	}
	return numbers
}

// changedLines returns a file's added lines or, if it has none, those that follow a removal.
func changedLines(file models.File) []models.Line {
	var added, beside []models.Line
	for _, h := range file.Hunks {
		for i, line := range h.Lines {
			if line.Kind == models.LineAdded {
				added = append(added, line)
			} else if line.Kind == models.LineContext && i > 0 && h.Lines[i-1].Kind == models.LineRemoved {
				beside = append(beside, line)
			}
		}
	}
	if len(added) == 0 {
		return beside
	}
	return added
}
