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

const unrecorded = "This machine has no record of that run of sotto fix, so only what its commit claims is shown."

// loadFixes finds the commits that sotto fix made, and adds what it did about each comment to the walkthrough.
func (g *Guide) loadFixes(ctx context.Context) error {
	diff := g.config.Diff
	if diff == nil || diff.Base() == "" {
		return nil
	}
	workspace, err := diff.Workspace(ctx)
	if err != nil {
		return err
	}
	commits, err := diff.Repo().Log(ctx, workspace.Head, diff.Base(), fixrecord.MaxCommits)
	commits = slices.DeleteFunc(commits, func(c git.LogEntry) bool {
		return fixrecord.ParseTrailers(c.Message).CommentID == ""
	})
	if err != nil || len(commits) == 0 {
		return err
	}
	runs := g.recordsFor(commits)
	for _, commit := range slices.Backward(commits) {
		fix := fixFromTrailers(commit)
		if task, ok := taskOf(runs, commit.Name); ok {
			fix = fixFromTask(task)
		} else {
			g.Warn("This machine has no record of some of the fixes, so what was read and run for them is not known.")
		}
		g.walkthrough.Comments = append(g.walkthrough.Comments, fix)
		if err := g.attribute(ctx, workspace, fix); err != nil {
			return err
		}
	}
	g.addRestOfRun(runs, commits[0].Name)
	return nil
}

// recordsFor returns the records of the runs that may have made some commits, the newest first.
func (g *Guide) recordsFor(commits []git.LogEntry) []fixrecord.Record {
	runs := slices.Clone(g.config.Unsaved)
	loaded := map[string]bool{}
	for _, commit := range commits {
		base := fixrecord.ParseTrailers(commit.Message).Base
		if loaded[base] {
			continue
		}
		loaded[base] = true
		saved, err := fixrecord.Load(g.config.DataDir, base)
		if err != nil {
			g.Warn("A record of sotto fix could not be read.")
		}
		runs = append(runs, saved...)
	}
	return runs
}

// addRestOfRun adds the flags and the remaining comments of the run that made the last fix.
func (g *Guide) addRestOfRun(runs []fixrecord.Record, lastFix string) {
	i := slices.IndexFunc(runs, func(r fixrecord.Record) bool { return r.Head == lastFix })
	if i < 0 {
		i = slices.IndexFunc(runs, func(r fixrecord.Record) bool {
			return slices.ContainsFunc(r.Tasks, func(t fixrecord.Task) bool { return t.Commit == lastFix })
		})
	}
	if i < 0 {
		return
	}
	for _, task := range runs[i].Tasks {
		if slices.ContainsFunc(g.walkthrough.Comments, func(f Fix) bool { return f.Comment.ID == task.Comment.ID }) {
			continue
		}
		if full, ok := taskOf(runs, task.Commit); ok {
			task = full
		}
		g.walkthrough.Comments = append(g.walkthrough.Comments, fixFromTask(task))
	}
	g.walkthrough.Flags = append(g.walkthrough.Flags, runs[i].Flags...)
}

// taskOf returns the task that made a commit. It prefers the record with the test runs to that of a run that resumed.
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

// fixFromTrailers returns what a commit says of itself. Anyone could have written it.
func fixFromTrailers(commit git.LogEntry) Fix {
	trailers := fixrecord.ParseTrailers(commit.Message)
	return Fix{
		Comment: fixrecord.Comment{ID: trailers.CommentID}, State: trailers.State, Commit: commit.Name,
		Detail: unrecorded, Read: []string{}, Ran: []string{},
	}
}

func fixFromTask(t fixrecord.Task) Fix {
	fix := Fix{
		Comment: t.Comment, State: t.State, Commit: t.Commit, Detail: t.Outcome(), Result: t.TestSummary(), Recorded: true,
		Read: []string{}, Ran: []string{},
	}
	if t.Commit != "" && len(t.Runs) == 0 {
		fix.Detail = strings.TrimSpace(fix.Detail + " " + unrecorded)
		fix.Recorded = false
	}
	addOnce := func(list *[]string, item string) {
		if item != "" && !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	for _, turn := range t.Transcript {
		addOnce(&fix.Read, describeLookup(turn.Action))
		if turn.Action["action"] == "run" {
			what := cmp.Or(turn.Action["test"], "all tests")
			if turn.Action["command"] == "lint" {
				what = "the linter"
			}
			addOnce(&fix.Ran, fmt.Sprintf("%.200s, asked for by the model", what))
		}
	}
	for _, run := range t.Runs {
		when := "with the fix"
		if run.Purpose == fixrecord.WithoutFix {
			when = "without the fix"
		}
		addOnce(
			&fix.Ran,
			fmt.Sprintf("%s %s: %d passed, %d failed", cmp.Or(run.Test, "all tests"), when, run.Passed, run.Failed),
		)
	}
	return fix
}
