package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sotto/internal/agent"
	"sotto/internal/fixrecord"
	"sotto/internal/run/testrun"
	"sotto/internal/source/pathkind"
)

// A course leads a model through a task: a test that fails, the edit, and done.
// It only advises. What counts is checked afresh by verify.
type course struct {
	*run
	task *fixrecord.Task
	// added is the last test that add_test put in the file at path.
	path, added string
	// failing names the test that was seen to fail without the fix.
	failing string
	// edited is true once the code has changed, and mended if that test then passed.
	edited, mended bool
}

// next says what a model would usually do now.
func (c *course) next() string {
	file := c.task.Comment.Path
	switch {
	case c.task.Behaviour && c.failing == "":
		return "Next: use add_test to add a test of what the comment expects. It must fail as the code is now."
	case c.mended:
		return fmt.Sprintf("The test %q now passes. If the change is complete, say done.", c.failing)
	case c.failing != "":
		return fmt.Sprintf("The test %q fails. Next: use edit to mend the code in %s.", c.failing, file)
	case c.edited:
		return "If the change is complete, say done, with an empty test."
	}
	return "Next: use edit to make the change in " + file + "."
}

// tools returns those that change files.
func (c *course) tools() []agent.Tool {
	tools := agent.EditTools(c.bench)
	for i, tool := range tools {
		tools[i].Do = func(ctx context.Context, a agent.Action) (string, bool, error) {
			text, _, err := tool.Do(ctx, a)
			if err != nil || strings.HasPrefix(text, agent.Unchanged) {
				return text, false, err
			}
			tried, err := c.retest(ctx)
			return strings.TrimSpace(text + "\n" + tried), false, err
		}
	}
	return append([]agent.Tool{{
		Name: "add_test", Help: "adds one test to the end of a test file, in place of any that you added before, and runs " +
			"it. You are then asked for its code.",
		Code: "Now write the new test alone, in the form of the file's other tests and with a name of its own. Leave " +
			"out what the file has already, such as its imports.",
		Fields: []agent.Field{{Name: "path"}}, Changes: true, Do: c.addTest,
	}}, tools...)
}

// retest saves the model a turn after each edit.
func (c *course) retest(ctx context.Context) (string, error) {
	code, _, err := c.editedFiles(ctx)
	if c.edited, c.mended = len(code) > 0, false; err != nil || c.failing == "" {
		return "", err
	}
	outcome, err := c.test(ctx, c.failing)
	c.mended = green(outcome)
	return c.describe(outcome), err
}

func (c *course) addTest(ctx context.Context, a agent.Action) (string, bool, error) {
	path, test := agent.Clean(a["path"]), "\n"+strings.Trim(a["code"], "\r\n")+"\n"
	if !pathkind.IsTestFile(path) {
		return agent.Unchanged + "that is not the name of a test file.", false, nil
	}
	if strings.HasSuffix(path, ".py") && !strings.HasPrefix(test, "\n ") { // Python's formatters want two blank lines.
		test = "\n" + test
	}
	if c.added != "" { // If the model has since edited it, it stays.
		if _, err := agent.Edit(ctx, c.bench, c.path, c.added, ""); err != nil {
			return "", false, err
		}
	}
	c.path, c.added, c.failing, c.mended = path, test, "", false
	if mistake, err := agent.Edit(ctx, c.bench, path, "", test); err != nil || mistake != "" {
		return mistake, false, err
	}
	code, _, err := c.editedFiles(ctx)
	if err == nil {
		err = c.bench.Checkout(ctx, code...)
	}
	if err != nil {
		return "", false, err
	}
	outcome, err := testrun.Run(ctx, c.box, c.commands.Test, testrun.Selection{Files: []string{path}})
	if err != nil {
		return "", false, err
	}
	text := c.judgeTest(outcome) + "\n" + c.describe(outcome)
	if len(code) > 0 && c.failing != "" {
		tried, err := c.retest(ctx)
		return text + "\nWith your change: " + tried, false, err
	}
	return text, false, nil
}

// judgeTest finds the new test in a run without the fix, and says what it shows.
func (c *course) judgeTest(o testrun.Outcome) string {
	isNew := func(id string) bool {
		return !slices.Contains(c.before.Passed, id) && !slices.Contains(c.before.Failed, id)
	}
	i := slices.IndexFunc(o.Failed, isNew)
	if i < 0 && slices.ContainsFunc(o.Passed, isNew) {
		return "The test passes without any fix, so it shows no defect."
	} else if i < 0 {
		return "No new test ran. Write it in the form of the file's other tests, with a name of its own."
	}
	_, name, loaded := strings.Cut(o.Failed[i], "::")
	switch name, _, _ = strings.Cut(name, "["); {
	case !loaded:
		return "The file no longer loads. Unless that is for want of the fix, correct the test and add it again."
	case !testrun.ValidName(name):
		return "Add it again under a plainer name, of letters, digits and spaces."
	}
	c.failing = name
	return "The test fails without the fix. If that is for a mistake of its own, add it again."
}
