package fix

import (
	"context"
	"fmt"
	"slices"

	"sotto/internal/agent"
	"sotto/internal/fixrecord"
	"sotto/internal/source/pathkind"
)

const classSchema = `{"type":"object","properties":{"expected":{"type":"string","maxLength":400},` +
	`"class":{"type":"string","enum":["fix","question","suggestion","nit","out_of_scope"]},` +
	`"needed":{"type":"boolean"},"changes":{"type":"string","enum":["results","style"]}},"required":["expected","class","needed","changes"]}`

// plan makes a task, or a point to discuss, of each comment.
func (r *run) plan(ctx context.Context, earlier earlierRuns) error {
	asked := 0
	for _, c := range r.Comments {
		t := fixrecord.Task{
			Comment: c, Class: "fix", Constraints: []string{}, Runs: []fixrecord.Run{}, Transcript: []agent.Turn{},
		}
		if done, ok := earlier.fixes[c.ID]; ok {
			t.State, t.Commit, t.Summary, t.Detail = done.State, done.Commit, done.Summary, done.Detail
		} else if asked++; asked > r.Settings.Fix.Tasks {
			t.State, t.Detail = fixrecord.NeedsHuman,
				fmt.Sprintf("One run takes up %d comments. Resolve some and run it again, or raise fix.tasks.",
					r.Settings.Fix.Tasks)
		} else if err := r.classify(ctx, &t); err != nil {
			return err
		}
		if r.done.Tasks = append(r.done.Tasks, t); (t.State == fixrecord.Planned || t.Commit != "") &&
			!slices.Contains(r.taskFiles, c.Path) {
			r.taskFiles = append(r.taskFiles, c.Path)
		}
	}
	return nil
}

func (r *run) classify(ctx context.Context, t *fixrecord.Task) error {
	if _, err := r.bench.ReadFile(ctx, t.Comment.Path); err != nil {
		t.State, t.Detail = fixrecord.NeedsHuman, "Its file is not in the commit, or cannot be read."
		return ctx.Err()
	}
	r.logf("reading the comment on %s:%d", t.Comment.Path, t.Comment.Line)
	b, err := r.brief(ctx, *t)
	if err != nil {
		return err
	}
	var answer struct {
		Expected, Class, Changes string
		Needed                   bool
	}
	if err := r.ask(ctx, "classify-system", r.text("comment", b), classSchema, &answer); agent.IsUnusable(err) {
		t.State, t.Detail = fixrecord.NeedsHuman, "The model could not say what the comment asks for."
		return nil
	} else if err != nil {
		return err
	}
	if t.Expected = answer.Expected; !t.Comment.Finding {
		t.Class = answer.Class
	}
	if t.Class != "fix" && (t.Class != "suggestion" || !answer.Needed) {
		t.State = fixrecord.Discussion
		return nil
	}
	// A test has no test of its own.
	t.State, t.Behaviour, t.Verify = fixrecord.Planned, answer.Changes == "results" &&
		!pathkind.IsTestFile(t.Comment.Path), r.commands.Test
	t.Constraints = []string{
		"Change " + t.Comment.Path + " and tests, and no other file unless it must be.",
		"Delete, skip or weaken no test.",
		"Leave lockfiles, migrations, CI and the settings of builds and tests alone.",
		fmt.Sprintf("Give a reason for more than %d changed lines in a file.", r.Settings.Fix.FileLines),
	}
	return nil
}
