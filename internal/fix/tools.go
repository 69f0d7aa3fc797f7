package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sotto/internal/agent"
	"sotto/internal/fixrecord"
	"sotto/internal/run/sandbox"
	"sotto/internal/run/testrun"
	"sotto/internal/source/pathkind"
)

// A taskWork tracks the model's progress through one task: add a test that fails, edit the code, say done.
// The progress only shapes the hints that the model gets. verify checks everything afresh.
type taskWork struct {
	*run
	task *fixrecord.Task
	// addedTest is the text that add_test last put in the file at addedPath.
	addedPath, addedTest string
	// failingTest names the test that was seen to fail without the fix.
	failingTest string
	// codeEdited is true once a file other than a test has changed, and testPasses if failingTest then passed.
	codeEdited, testPasses bool
	// after is the outcome of verify's last test run. Once verify has passed, it covers the whole suite.
	after testrun.Outcome
}

// hint says what the model would usually do next.
func (w *taskWork) hint() string {
	file := w.task.Comment.Path
	switch {
	case w.task.Behaviour && w.failingTest == "":
		return "Next: use add_test to add a test of what the comment expects. It must fail as the code is now."
	case w.testPasses:
		return fmt.Sprintf("The test %q now passes. If the change is complete, say done.", w.failingTest)
	case w.failingTest != "":
		return fmt.Sprintf("The test %q fails. Next: use edit to mend the code in %s.", w.failingTest, file)
	case w.codeEdited:
		return "If the change is complete, say done, with an empty test."
	}
	return "Next: use edit to make the change in " + file + "."
}

// tools returns the tools that change files.
func (w *taskWork) tools() []agent.Tool {
	return append([]agent.Tool{{
		Name: "add_test", Fields: []agent.Field{{Name: "path"}}, Mutates: true, Do: w.addTest,
		Help: "adds one test to the end of a test file, in place of any that you added before, and runs it. " +
			"You are then asked for its code.",
		CodePrompt: "Now write the new test alone, in the form of the file's other tests and with a name of its own. " +
			"Leave out what the file has already, such as its imports.",
	}}, agent.EditTools(w.workspace, w.retest)...)
}

// retest runs the failing test again after an edit, which saves the model a turn.
func (w *taskWork) retest(ctx context.Context) (string, error) {
	code, _, err := w.editedFiles(ctx)
	w.codeEdited, w.testPasses = len(code) > 0, false
	if err != nil || w.failingTest == "" {
		return "", err
	}
	outcome, err := w.runTests(ctx, w.failingTest)
	w.testPasses = allPassed(outcome)
	return w.describe(outcome), err
}

// addTest appends a test in place of the last one that it added, and runs the file without the edits to the code.
func (w *taskWork) addTest(ctx context.Context, a agent.Action) (string, error) {
	path := agent.CleanPath(a["path"])
	if !pathkind.IsTestFile(path) {
		return agent.Unchanged + "that is not the name of a test file.", nil
	}
	test := "\n" + strings.Trim(a["code"], "\r\n") + "\n"
	if strings.HasSuffix(path, ".py") && !strings.HasPrefix(test, "\n ") { // Python's formatters want two blank lines.
		test = "\n" + test
	}
	if w.addedTest != "" { // If the model has since edited that test, it is not found, and so stays.
		if _, err := agent.Edit(ctx, w.workspace, w.addedPath, w.addedTest, ""); err != nil {
			return "", err
		}
	}
	w.addedPath, w.addedTest = path, test
	w.failingTest, w.testPasses = "", false
	if mistake, err := agent.Edit(ctx, w.workspace, path, "", test); err != nil || mistake != "" {
		return mistake, err
	}
	code, _, err := w.editedFiles(ctx)
	if err != nil {
		return "", err
	}
	outcome, err := w.runSelection(ctx, testrun.Selection{Files: []string{path}}, code)
	if err != nil {
		return "", err
	}
	text := w.noteNewTest(outcome) + "\n" + w.describe(outcome)
	if len(code) > 0 && w.failingTest != "" {
		withFix, err := w.retest(ctx)
		return text + "\nWith your change: " + withFix, err
	}
	return text, nil
}

// noteNewTest finds the new test in a run without the fix, and says what it shows. If it failed, it is the failingTest.
func (w *taskWork) noteNewTest(o testrun.Outcome) string {
	isNew := func(id string) bool {
		return !slices.Contains(w.baseline.Passed, id) && !slices.Contains(w.baseline.Failed, id)
	}
	i := slices.IndexFunc(o.Failed, isNew)
	if i < 0 && slices.ContainsFunc(o.Passed, isNew) {
		return "The test passes without any fix, so it shows no defect."
	} else if i < 0 {
		return "No new test ran. Write it in the form of the file's other tests, with a name of its own."
	}
	_, name, loaded := strings.Cut(o.Failed[i], "::")
	name, _, _ = strings.Cut(name, "[") // Drop the parameters.
	if !loaded {
		return "The file no longer loads. Unless that is for want of the fix, correct the test and add it again."
	} else if !testrun.ValidName(name) {
		return "Add it again under a plainer name, of letters, digits and spaces."
	}
	w.failingTest = name
	return "The test fails without the fix. If that is for a mistake of its own, add it again."
}

// runTool lets the model run one of the configured commands. It can add nothing to them but a test's name.
func (r *run) runTool() agent.Tool {
	commands := []string{"test"}
	if r.commands.Lint != "" {
		commands = append(commands, "lint")
	}
	return agent.Tool{
		Name: "run", Help: "runs a command. test is one test's name, or empty for all.",
		Fields: []agent.Field{{Name: "command", OneOf: commands}, {Name: "test"}},
		Do: func(ctx context.Context, a agent.Action) (string, error) {
			if a["command"] == "lint" && r.commands.Lint != "" {
				return r.runLinter(ctx)
			}
			name, mistake := testName(a)
			if mistake != "" {
				return mistake, nil
			}
			outcome, err := r.runTests(ctx, name)
			return r.describe(outcome), err
		},
	}
}

func (r *run) runLinter(ctx context.Context) (string, error) {
	if err := r.workspace.Checkout(ctx); err != nil {
		return "", err
	}
	result, err := r.sandbox.Run(ctx, sandbox.Command{Line: r.commands.Lint})
	return fmt.Sprintf("Exit code %d.\n%s", result.Exit, agent.Clip(r.Model, result.Output, maxOutputTokens)), err
}

// testName returns an action's argument "test", or tells the model why it is not safe to pass to a runner.
func testName(a agent.Action) (name, mistake string) {
	name = strings.TrimSpace(a["test"])
	if name != "" && !testrun.ValidName(name) {
		return "", "That is not a test's name. Give the name alone, with no options. " +
			"It may hold letters, digits, spaces and _-.,:/=+@, so rename a new test that has more."
	}
	return name, ""
}
