package fix

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sotto/internal/agent"
	"sotto/internal/fix/guard"
	"sotto/internal/fixrecord"
	"sotto/internal/run/testrun"
)

// A checkFunc checks the workspace when the model takes the action "done".
type checkFunc func(context.Context, agent.Action) (checkResult, error)

// A checkResult is what the model is told in answer to "done".
type checkResult struct {
	// failure, if set, uses up an attempt. advice alone does not.
	failure, advice string
	passed          bool
}

func checksPassed() (checkResult, error) {
	return checkResult{advice: "The checks passed.", passed: true}, nil
}

// verify decides whether a task may be committed. The guard must accept the edits, the named test must pass, and the
// suite must be no worse than before. For a change of behaviour, the test must also fail without the fix.
func (w *taskWork) verify(ctx context.Context, a agent.Action) (checkResult, error) {
	t := w.task
	name, mistake := testName(a)
	if w.testPasses { // Its name is known, and a small model often garbles it.
		name, mistake = w.failingTest, ""
	}
	if mistake == "" && name == "" && (t.Behaviour || len(w.baseline.Failed) > 0) {
		mistake = "Give the name of the test that shows it."
	}
	if mistake != "" {
		return checkResult{advice: mistake}, nil
	}
	t.Summary, t.Reason = a["summary"], a["reason"]
	code, failure, err := w.checkEdits(ctx, w.start, t.Reason)
	if err != nil || failure != "" {
		return checkResult{failure: failure}, err
	}
	if t.Behaviour { // This is run each time, since the test may have been edited too.
		switch unfixed, err := w.recordRun(ctx, fixrecord.WithoutFix, name, code...); {
		case err != nil:
			return checkResult{}, err
		case !w.testFailed(unfixed):
			return checkResult{failure: "No test of that name fails without the fix.", advice: w.describe(unfixed)}, nil
		case len(code) == 0:
			const advice = "The test fails. If that is for the right reason, now mend the code.\n"
			return checkResult{advice: advice + w.describe(unfixed)}, nil
		}
	}
	if w.after, err = w.recordRun(ctx, fixrecord.WithFix, name); err != nil || !allPassed(w.after) {
		advice := w.describe(w.after)
		if name != "" && !ranAny(w.after) {
			advice += "\nNo test has that name. Leave test empty to run them all."
		}
		return checkResult{failure: "The test does not pass, or none was run.", advice: advice}, err
	}
	if name != "" {
		if w.after, err = w.recordRun(ctx, fixrecord.WholeSuite, ""); err != nil {
			return checkResult{}, err
		}
	}
	if failure := regression(w.baseline, w.after); failure != "" {
		return checkResult{failure: failure, advice: w.describe(w.after)}, nil
	}
	return checksPassed()
}

// recordRun is runTests, and adds the outcome to the task's record.
func (w *taskWork) recordRun(ctx context.Context, purpose, name string, without ...string) (testrun.Outcome, error) {
	o, err := w.runTests(ctx, name, without...)
	w.task.Runs = append(w.task.Runs, fixrecord.Run{
		Purpose: purpose, Test: name, Exit: o.Exit, Passed: len(o.Passed), Failed: len(o.Failed),
	})
	return o, err
}

// verifySmokeTest accepts edits that only add passing tests, and makes their outcome the baseline.
func (r *run) verifySmokeTest(ctx context.Context, _ agent.Action) (checkResult, error) {
	code, failure, err := r.checkEdits(ctx, r.workspace.Head, "")
	if failure == "" && len(code) > 0 {
		failure = "Only a test file may be added, and " + code[0] + " is not one."
	}
	if err != nil || failure != "" {
		return checkResult{failure: failure}, err
	}
	if r.baseline, err = r.runTests(ctx, ""); err != nil || !allPassed(r.baseline) {
		const failure = "The smoke test does not pass, or was not run."
		return checkResult{failure: failure, advice: r.describe(r.baseline)}, err
	}
	return checksPassed()
}

// checkEdits returns the edited paths that are not tests. It gives a failure if there are no edits, or if the guard
// refuses the changes since a commit. sizeReason is the model's reason for a large change, if it gave one.
func (r *run) checkEdits(ctx context.Context, since, sizeReason string) (code []string, failure string, err error) {
	code, tests, err := r.editedFiles(ctx)
	if len(code)+len(tests) == 0 {
		return nil, "Nothing has been changed.", err
	}
	for _, path := range slices.Concat(code, tests) {
		r.sizeReasons[path] = cmp.Or(strings.TrimSpace(sizeReason), r.sizeReasons[path])
	}
	verdict, err := r.checkGuard(ctx, since)
	return code, strings.Join(verdict.Refusals, " "), err
}

// checkGuard has the guard check all that has changed since a commit.
func (r *run) checkGuard(ctx context.Context, since string) (guard.Verdict, error) {
	diff := r.workspace.Since(since)
	change, err := diff.Change(ctx)
	if err != nil {
		return guard.Verdict{}, err
	}
	in := guard.Input{Files: change.Files, Source: diff, Parser: r.Syntax, TaskFiles: r.taskFiles, Reasons: r.sizeReasons}
	return guard.Check(ctx, in, guard.Limits{
		Protected:   slices.Concat(r.Repository.Fix.Protected, r.Settings.Fix.Protected),
		FilePercent: r.Settings.Fix.FilePercent, FileLines: r.Settings.Fix.FileLines,
	})
}

const opinionSchema = `{"type":"object","properties":{"why":{"type":"string","maxLength":400},` +
	`"verdict":{"type":"string","enum":["complete","partial","wrong"]}},"required":["why","verdict"]}`

// secondOpinion has the model, in a call that saw none of the work, compare the edits with the comment. It sets the
// task's state. A change that the model calls wrong, or cannot judge, is refused.
func (r *run) secondOpinion(ctx context.Context, t *fixrecord.Task, data promptData) (err error) {
	if data.Code, err = r.workspace.Since(r.workspace.Head).Patch(ctx); err != nil {
		return err
	}
	var answer struct{ Why, Verdict string }
	if err := r.ask(ctx, "check-system", prompts.Text("check", data), opinionSchema, &answer); agent.IsUnusable(err) {
		answer.Why = "It could not read the change, or gave no verdict."
	} else if err != nil {
		return err
	}
	t.State = fixrecord.Fixed
	if answer.Verdict == "partial" {
		t.State, t.Detail = fixrecord.Partial, answer.Why
	} else if answer.Verdict != "complete" {
		refusal := "A second look by the model refused the change for " + t.Comment.Path + ": " + answer.Why
		r.record.Refusals = append(r.record.Refusals, refusal)
	}
	return nil
}
