package fix

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"sotto/internal/agent"
	"sotto/internal/fixrecord"
	"sotto/internal/git"
	"sotto/internal/run/testrun"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

// startFromKnownTest begins a task with the test that came with its finding, if that test still fails, so that the
// model need not write one. If the fix for an earlier comment has made the test pass, the task is done.
func (w *taskWork) startFromKnownTest(ctx context.Context) (done bool, err error) {
	t := w.task
	name, err := w.addKnownTest(ctx, w.workspace)
	if err != nil || name == "" {
		return false, err
	}
	now, err := w.runTestsIn(ctx, w.workspace, name)
	if err != nil {
		return false, err
	} else if w.testFailed(now) {
		w.knownTest, w.failingTest, t.Behaviour = name, name, true
		return false, nil
	}
	if err := w.workspace.Reset(ctx, w.workspace.Head); err != nil || !w.testPassed(now) || w.workspace.Head == w.Base {
		return false, err
	}
	base := w.workspace.Copy()
	if err := base.Reset(ctx, w.Base); err != nil {
		return false, err
	}
	if _, err := w.addKnownTest(ctx, base); err != nil {
		return false, err
	}
	before, err := w.runTestsIn(ctx, base, name)
	if err != nil || !w.testFailed(before) {
		return false, err
	}
	t.State, t.Commit = fixrecord.Fixed, w.workspace.Head
	t.Detail = "The fix for an earlier comment made " + name + " pass."
	return true, nil
}

// addKnownTest makes sure that a workspace has the test of the task's finding, and returns its name, or "".
func (w *taskWork) addKnownTest(ctx context.Context, workspace *git.Workspace) (name string, err error) {
	c := w.task.Comment
	switch {
	case c.BrokenTest && w.exitCodeOnly:
		return fixrecord.WholeCommand, nil
	case c.BrokenTest:
		return mentionedTest(c.Text, slices.Concat(w.baseline.Failed, w.baseline.Passed)), nil
	case !c.Proof.Is(models.ProofReproduced), !pathkind.IsTestFile(c.Proof.Path), !testrun.ValidName(c.Proof.Name):
		return "", nil
	}
	// A file that has since been added under that name is the author's, and is run as it is.
	if _, err := workspace.ReadFile(ctx, c.Proof.Path); errors.Is(err, fs.ErrNotExist) {
		if mistake, err := agent.Edit(ctx, workspace, c.Proof.Path, "", c.Proof.Code); err != nil || mistake != "" {
			return "", err
		}
	}
	return c.Proof.Name, nil
}

// mentionedTest returns the name of the test that the first line of a text mentions, or "". A title may leave out a
// test's file and parents, and the end of a long name, so the longest mention wins.
func mentionedTest(text string, ids []string) (name string) {
	const maxShown = 90
	title, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	longest := 0
	for _, id := range ids {
		for rest, more := id, testrun.ValidName(testrun.NameOf(id)); more; _, rest, more = strings.Cut(rest, "::") {
			if shown := fmt.Sprintf("%.*s", maxShown, rest); len(shown) > longest && strings.Contains(title, shown) {
				name, longest = testrun.NameOf(id), len(shown)
			}
		}
	}
	return name
}
