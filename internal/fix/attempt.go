package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sotto/internal/agent"
	"sotto/internal/fixrecord"
	"sotto/internal/run/testrun"
)

// A verdict is sotto's answer to the model's "done".
type verdict struct {
	// failure, if set, costs an attempt. advice is all else that the model is told.
	failure, advice string
	passed          bool
}

// converse gives a task to the model, in a fresh conversation, until a check
// passes. Otherwise it rolls the edits back and says why.
func (r *run) converse(
	ctx context.Context, t *fixrecord.Task, loop agent.Loop, check func(context.Context, agent.Action) (verdict, error),
) (why string, err error) {
	failures, passed := 0, false
	done := agent.Tool{
		Name: "done", Help: "has your work checked. test is the name of the test that shows it, or empty for all; reason " +
			"is for a large change, else empty.",
		Fields: []agent.Field{{Name: "test"}, {Name: "summary"}, {Name: "reason"}},
		Do: func(ctx context.Context, a agent.Action) (string, bool, error) {
			v, err := check(ctx, a)
			if passed = v.passed; v.failure != "" {
				why = v.failure
				failures++
			}
			return strings.TrimSpace(v.failure + "\n" + v.advice), passed || failures >= r.Settings.Fix.Attempts, err
		},
	}
	stop := agent.Tool{
		Name: "stop", Help: "gives up, if the task cannot or should not be done.", Fields: []agent.Field{{Name: "why"}},
		Do: func(_ context.Context, a agent.Action) (string, bool, error) {
			why = fmt.Sprintf("The model gave up: %.300s", a["why"])
			return "", true, nil
		},
	}
	loop.Model, loop.System, loop.Turns = r.Model, r.text("work-system", brief{}), r.Settings.Fix.Turns
	loop.Tools = slices.Concat(loop.Tools, []agent.Tool{done}, agent.ReadTools(r.bench), []agent.Tool{r.runTool(), stop})
	loop.Told = func(turn agent.Turn) {
		r.logf("  %s %.80s", turn.Action["action"], turn.Action["path"]+turn.Action["test"])
	}
	turns, err := loop.Run(ctx)
	t.Transcript = append(t.Transcript, turns...)
	switch {
	case errors.Is(err, agent.ErrStuck):
		why = strings.TrimSpace("Rolled back, as " + err.Error() + ". " + why)
	case err != nil:
		return "", err
	case passed:
		return "", nil
	case failures >= r.Settings.Fix.Attempts:
		why = fmt.Sprintf("Rolled back after attempt %d. %s", failures, why)
	}
	return why, r.bench.Reset(ctx, r.bench.Head)
}

// attempt ends with a task committed, or with the bench as it was.
func (r *run) attempt(ctx context.Context, t *fixrecord.Task) error {
	b, err := r.brief(ctx, *t)
	if err == nil {
		err = r.addTests(ctx, &b)
	}
	if err != nil {
		return err
	}
	var after testrun.Outcome
	c := &course{run: r, task: t}
	loop := agent.Loop{Task: r.text("work", b), Tools: c.tools(), Next: c.next}
	why, err := r.converse(ctx, t, loop, func(ctx context.Context, a agent.Action) (verdict, error) {
		if c.mended { // Its name is known, and a small model often garbles it.
			a = agent.Action{"test": c.failing, "summary": a["summary"], "reason": a["reason"]}
		}
		return r.verify(ctx, t, a, &after)
	})
	if err == nil && why == "" {
		err = r.secondOpinion(ctx, t)
	}
	if err == nil && why == "" {
		r.before, err = after, r.commit(ctx, t)
	}
	if err != nil || why != "" {
		t.State, t.Commit, t.Detail = fixrecord.NeedsHuman, "", cmp.Or(why, "The run stopped during this task.")
	}
	return err
}

// edits returns the edited paths that are not tests. It gives a failure if there
// are no edits, or if the guard refuses those since a commit.
func (r *run) edits(ctx context.Context, since, reason string) (code []string, failure string, err error) {
	code, tests, err := r.editedFiles(ctx)
	if len(code)+len(tests) == 0 {
		return nil, "Nothing has been changed.", err
	}
	for _, path := range slices.Concat(code, tests) {
		r.reasons[path] = cmp.Or(strings.TrimSpace(reason), r.reasons[path])
	}
	guarded, err := r.guard(ctx, since)
	return code, strings.Join(guarded.Refusals, " "), err
}

// verify is the one way to a commit. It leaves the whole suite's outcome in after.
func (r *run) verify(ctx context.Context, t *fixrecord.Task, a agent.Action, after *testrun.Outcome) (verdict, error) {
	name, mistake := testName(a)
	if mistake == "" && name == "" && (t.Behaviour || len(r.before.Failed) > 0) {
		mistake = "Give the name of the test that shows it."
	}
	if mistake != "" {
		return verdict{advice: mistake}, nil
	}
	t.Summary, t.Reason = a["summary"], a["reason"]
	code, failure, err := r.edits(ctx, r.start, t.Reason)
	if err != nil || failure != "" {
		return verdict{failure: failure}, err
	}
	test := func(purpose, name string, without ...string) (testrun.Outcome, error) {
		o, err := r.test(ctx, name, without...)
		t.Runs = append(t.Runs, fixrecord.Run{
			Purpose: purpose, Test: name, Exit: o.Exit, Passed: len(o.Passed), Failed: len(o.Failed),
		})
		return o, err
	}
	if t.Behaviour { // This is run each time, since the test may have been edited too.
		switch red, err := test("red", name, code...); {
		case err != nil:
			return verdict{}, err
		case !r.red(red):
			return verdict{failure: "No test of that name fails without the fix.", advice: r.describe(red)}, nil
		case len(code) == 0:
			return verdict{
				advice: "The test fails. If that is for the right reason, now mend the code.\n" + r.describe(red),
			}, nil
		}
	}
	if *after, err = test("verify", name); err != nil || !green(*after) {
		advice := r.describe(*after)
		if name != "" && len(after.Passed)+len(after.Failed) == 0 {
			advice += "\nNo test has that name. Leave test empty to run them all."
		}
		return verdict{failure: "The test does not pass, or none was run.", advice: advice}, err
	}
	if name != "" {
		if *after, err = test("suite", ""); err != nil {
			return verdict{}, err
		}
	}
	if failure := worse(r.before, *after); failure != "" {
		return verdict{failure: failure, advice: r.describe(*after)}, nil
	}
	return verdict{advice: "The checks passed.", passed: true}, nil
}

// smoke commits a first test for a task's file, or says why it could not.
func (r *run) smoke(ctx context.Context, t *fixrecord.Task) (why string, err error) {
	b, err := r.brief(ctx, *t)
	if err != nil {
		return "", err
	}
	why, err = r.converse(ctx, t, agent.Loop{Task: r.text("smoke", b), Tools: agent.EditTools(r.bench)},
		func(ctx context.Context, _ agent.Action) (verdict, error) {
			code, failure, err := r.edits(ctx, r.bench.Head, "")
			if failure == "" && len(code) > 0 {
				failure = "Only a test file may be added, and " + code[0] + " is not one."
			}
			if err != nil || failure != "" {
				return verdict{failure: failure}, err
			}
			if r.before, err = r.test(ctx, ""); err != nil || !green(r.before) {
				return verdict{failure: "The smoke test does not pass, or was not run.", advice: r.describe(r.before)}, err
			}
			return verdict{advice: "The checks passed.", passed: true}, nil
		})
	if err != nil || why != "" {
		return why, err
	}
	return "", r.bench.Commit(ctx, "test(review): add a smoke test\n\n"+fixrecord.BaseTrailer+r.Base+"\n")
}

const checkSchema = `{"type":"object","properties":{"why":{"type":"string","maxLength":400},` +
	`"verdict":{"type":"string","enum":["complete","partial","wrong"]}},"required":["why","verdict"]}`

// secondOpinion has a call that saw none of the work compare it with the comment.
// A change that it could not read is refused.
func (r *run) secondOpinion(ctx context.Context, t *fixrecord.Task) error {
	b, err := r.brief(ctx, *t)
	if err == nil {
		b.Code, err = r.bench.Since(r.bench.Head).Patch(ctx)
	}
	if err != nil {
		return err
	}
	var answer struct{ Why, Verdict string }
	if err := r.ask(ctx, "check-system", r.text("check", b), checkSchema, &answer); agent.IsUnusable(err) {
		answer.Why = "It could not read the change, or gave no verdict."
	} else if err != nil {
		return err
	}
	switch t.State = fixrecord.Fixed; answer.Verdict {
	case "complete":
	case "partial":
		t.State, t.Detail = fixrecord.Partial, answer.Why
	default:
		r.done.Refusals = append(r.done.Refusals, "A second look by the model refused the change for "+t.Comment.Path+
			": "+answer.Why)
	}
	return nil
}
