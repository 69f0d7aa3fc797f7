package walk_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sotto/internal/agent"
	"sotto/internal/fixrecord"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
	"sotto/internal/walk"
)

func TestAFixBranchIsToldFromItsRecords(t *testing.T) {
	t.Parallel()
	gap := func(name string) (text string) {
		for i := range 9 {
			text += fmt.Sprintf("%s(%d)\n", name, i)
		}
		return text
	}
	source := func(parts ...string) files {
		return files{"a.py": parts[0] + gap("f") + parts[1] + gap("g") + parts[2] + gap("h")}
	}
	repo := gitrepo.New(t)
	base := commit(repo, "Start", source("", "wrong()\n", "needless()\n"))
	message := "fix(review): mend\n\nSotto-Base: " + base + "\nSotto-Comment: %d\nSotto-State: fixed\n"
	first := commit(repo, fmt.Sprintf(message, 11), source("", "right()\n", "needless()\n"))
	second := commit(repo, fmt.Sprintf(message, 12), source("", "right()\n", ""))
	repo.Git("mv", "a.py", "b.py")
	commit(repo, "A person moves it all", files{"b.py": source(gap("mine"), "right()\n", "")["a.py"]})

	answered := func(w walk.Walkthrough) (ids []string) {
		for _, s := range w.Steps {
			ids = append(ids, "")
			for _, fix := range s.Answers {
				ids[len(ids)-1] += fix.Comment.ID
			}
		}
		return ids
	}
	c, _ := configWithModel(t, explains)
	c.DataDir = t.TempDir()
	w := guideForRange(t, c, repo, base+"..HEAD").Walkthrough()
	expect.Equal(t, "comments, by the trailers", answered(w), []string{"", "11", "12"})
	if fix := w.Comments[0]; fix.Recorded || fix.Result != "" || fix.State != fixrecord.Fixed ||
		!strings.Contains(w.Warnings[0], "no record") {
		t.Errorf("got %+v", w)
	}

	resumed := fixrecord.Task{Comment: fixrecord.Comment{ID: "11", Path: "a.py"}, State: fixrecord.Fixed, Commit: first}
	worked := resumed
	worked.Behaviour, worked.Runs = true, []fixrecord.Run{
		{Purpose: "red", Test: "test_a", Failed: 1},
		{Purpose: "verify", Test: "test_a", Passed: 1},
		{Purpose: "suite", Passed: 5},
	}
	worked.Transcript = []agent.Turn{
		{Action: agent.Action{"action": "read", "path": "lib.py"}},
		{Action: agent.Action{"action": "run", "command": "lint"}},
	}
	for _, run := range []fixrecord.Record{
		{Base: base, Head: first, Tasks: []fixrecord.Task{worked}},
		{Base: base, Head: second, Flags: []string{"It is large."}, Tasks: []fixrecord.Task{
			resumed,
			{
				Comment: fixrecord.Comment{ID: "12"}, State: fixrecord.Partial, Commit: second,
				Runs: []fixrecord.Run{{Purpose: "verify", Passed: 5}},
			},
			{Comment: fixrecord.Comment{ID: "13"}, State: fixrecord.Discussion, Class: "question"},
		}},
	} {
		_, err := fixrecord.Save(c.DataDir, run, time.Hour)
		expect.NoError(t, err)
	}
	w = guideForRange(t, c, repo, base+"..HEAD").Walkthrough()
	expect.Equal(t, "the work", w.Steps[1].Answers, []walk.Fix{{
		Comment: worked.Comment, State: fixrecord.Fixed, Commit: first, Recorded: true, Read: []string{"read lib.py"},
		Ran: []string{
			"the linter, asked for by the model", "test_a without the fix: 0 passed, 1 failed",
			"test_a with the fix: 1 passed, 0 failed", "all tests with the fix: 5 passed, 0 failed",
		},
		Result: "test_a fails without the change and passes with it. 5 tests passed in all, with no new failure.",
	}})
	expect.Equal(t, "the rest", []any{len(w.Comments), w.Comments[1].State, w.Comments[2].State, w.Flags, w.Warnings},
		[]any{3, fixrecord.Partial, fixrecord.Discussion, []string{"It is large."}, []string{}})
}
