package walk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sotto/internal/fixrecord"
	"sotto/internal/git"
)

// mostCommits is how far back a branch is read.
const mostCommits = 500

const unrecorded = "This machine has no record of that run of sotto fix, so only what its commit claims is shown."

// recallFixes tells, on a fix branch, what was done about each comment, and at which steps.
func (g *Guide) recallFixes(ctx context.Context) error {
	diff := g.config.Diff
	if diff == nil || diff.Base() == "" {
		return nil
	}
	bench, err := diff.Workspace(ctx)
	if err != nil {
		return err
	}
	chain, err := diff.Repo().Log(ctx, bench.Head, diff.Base(), mostCommits)
	if err != nil {
		return err
	}
	chain = slices.DeleteFunc(chain, func(link git.LogEntry) bool {
		return fixrecord.Trailer(link.Message, fixrecord.CommentTrailer) == ""
	})
	runs := g.runsBehind(chain)
	for _, link := range slices.Backward(chain) {
		work := claimed(link)
		if task, ok := taskOf(runs, link.Name); ok {
			work = workOf(task)
		} else {
			g.Warn("This machine has no record of some of the fixes, so what was read and run for them is not known.")
		}
		g.walk.Comments = append(g.walk.Comments, work)
		if err := g.attribute(ctx, bench, work); err != nil {
			return err
		}
	}
	g.addOthers(runs, chain)
	return nil
}

// runsBehind returns the records that may tell of some commits, the newest first.
func (g *Guide) runsBehind(chain []git.LogEntry) []fixrecord.Record {
	runs, loaded := slices.Clone(g.config.Unsaved), map[string]bool{}
	for _, link := range chain {
		base := fixrecord.Trailer(link.Message, fixrecord.BaseTrailer)
		if loaded[base] {
			continue
		}
		saved, err := fixrecord.Load(g.config.DataDir, base)
		if err != nil {
			g.Warn("A record of sotto fix could not be read.")
		}
		runs, loaded[base] = append(runs, saved...), true
	}
	return runs
}

// addOthers adds the rest of what the branch's last run took up.
func (g *Guide) addOthers(runs []fixrecord.Record, chain []git.LogEntry) {
	if len(chain) == 0 {
		return
	}
	i := slices.IndexFunc(runs, func(r fixrecord.Record) bool { return r.Head == chain[0].Name })
	if i < 0 {
		i = slices.IndexFunc(runs, func(r fixrecord.Record) bool {
			_, ok := taskOf([]fixrecord.Record{r}, chain[0].Name)
			return ok
		})
	}
	if i < 0 {
		return
	}
	for _, task := range runs[i].Tasks {
		if slices.ContainsFunc(g.walk.Comments, func(w Fix) bool { return w.Comment.ID == task.Comment.ID }) {
			continue
		}
		if full, ok := taskOf(runs, task.Commit); ok {
			task = full
		}
		g.walk.Comments = append(g.walk.Comments, workOf(task))
	}
	g.walk.Flags = append(g.walk.Flags, runs[i].Flags...)
}

// taskOf returns the task that made a commit. A run that resumed has it too, but without the work.
func taskOf(runs []fixrecord.Record, commit string) (found fixrecord.Task, ok bool) {
	for _, run := range runs {
		for _, task := range run.Tasks {
			if commit != "" && task.Commit == commit && (!ok || len(task.Runs) > len(found.Runs)) {
				found, ok = task, true
			}
		}
	}
	return found, ok
}

// claimed is what a commit says of itself. Anyone could have written it.
func claimed(link git.LogEntry) Fix {
	state := fixrecord.Partial
	if fixrecord.Trailer(link.Message, fixrecord.StateTrailer) == string(fixrecord.Fixed) {
		state = fixrecord.Fixed
	}
	return Fix{
		Comment: fixrecord.Comment{ID: fixrecord.Trailer(link.Message, fixrecord.CommentTrailer)},
		State:   state, Commit: link.Name, Detail: unrecorded, Read: []string{}, Ran: []string{},
	}
}

func workOf(t fixrecord.Task) Fix {
	w := Fix{
		Comment: t.Comment, State: t.State, Commit: t.Commit, Detail: t.Outcome(), Result: t.TestSummary(), Recorded: true,
		Read: []string{}, Ran: []string{},
	}
	if t.Commit != "" && len(t.Runs) == 0 {
		w.Detail, w.Recorded = strings.TrimSpace(w.Detail+" "+unrecorded), false
	}
	once := func(list *[]string, item string) {
		if item != "" && !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	for _, turn := range t.Transcript {
		if once(&w.Read, describe(turn.Action)); turn.Action["action"] == "run" {
			what := cmp.Or(turn.Action["test"], "all tests")
			if turn.Action["command"] == "lint" {
				what = "the linter"
			}
			once(&w.Ran, fmt.Sprintf("%.200s, asked for by the model", what))
		}
	}
	for _, run := range t.Runs {
		when := "with the fix"
		if run.Purpose == "red" {
			when = "without the fix"
		}
		once(&w.Ran, fmt.Sprintf("%s %s: %d passed, %d failed", cmp.Or(run.Test, "all tests"), when, run.Passed, run.Failed))
	}
	return w
}
