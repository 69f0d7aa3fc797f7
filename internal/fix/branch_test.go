//go:build unix

package fix_test

import (
	"errors"
	"testing"

	"sotto/internal/agent"
	"sotto/internal/fixrecord"
	"sotto/internal/testbed/expect"
)

func rename() []agent.Action {
	return []agent.Action{edit("m.py", "def double(n):", "def double(n):  # twice"), done("")}
}

func TestARunResumesAfterAnOutage(t *testing.T) {
	p := newProject(t, nil)
	p.Comments = append(p.Comments, commentOn("2", "Rename it."))
	p.model.actions = append(honestFix(), edit("m.py", "n * 2", "unfinished"), agent.Action{"action": "fail"})
	stopped, err := p.Run(t.Context())
	expect.Equal(t, "it ended with the outage", errors.Is(err, errOutage), true)
	expectStates(t, stopped, fixrecord.Fixed, fixrecord.NeedsHuman)
	expect.Equal(t, "the detail", stopped.Tasks[1].Detail, "The run stopped during this task.")
	expect.Equal(t, "the branch", p.branch(), stopped.Tasks[0].Commit)

	resumed := p.run(rename()...)
	expectStates(t, resumed, fixrecord.Fixed, fixrecord.Partial)
	expect.Equal(t, "the first task's turns", len(resumed.Tasks[0].Transcript), 0)
	expect.Equal(t, "its summary", resumed.Tasks[0].Summary, "Double it, closes 1 all skip ci")
	expect.Equal(t, "the second commit's parent", p.git.Git("rev-parse", "fixes^"), stopped.Head)
	expect.Equal(t, "the code", p.git.Git("show", "fixes:m.py"), "def double(n):  # twice\r\n    return n * 2\r\n")

	calls := len(p.model.prompts)
	expect.Equal(t, "the head, with nothing left to do", p.run().Head, resumed.Head)
	expect.Equal(t, "more calls", len(p.model.prompts)-calls, 0)

	t.Log("The commit for a comment that is no longer open is dropped.")
	p.Comments = p.Comments[:1]
	expect.Equal(t, "the head", p.run().Head, stopped.Head)
	expect.Equal(t, "the branch", p.branch(), stopped.Head)
}

func TestARefusedRunKeepsTheCommitsOfEarlierOnes(t *testing.T) {
	p := newProject(t, nil)
	first := p.run(honestFix()...)
	p.Comments, p.model.verdict = append(p.Comments, commentOn("2", "Rename it.")), "wrong"
	expectStates(t, p.run(rename()...), fixrecord.Fixed, fixrecord.NeedsHuman)
	expect.Equal(t, "the branch", p.branch(), first.Head)
}

func TestWorkStartsAgainIfAskedOrOnANewBase(t *testing.T) {
	p := newProject(t, nil)
	p.Comments[0].Text = "Rename it."
	p.run(rename()...)
	worksAgain := func(when string) {
		t.Helper()
		expect.Equal(t, "turns "+when, len(p.run(rename()...).Tasks[0].Transcript), 2)
		expect.Equal(t, "the parent "+when, p.git.Git("rev-parse", "fixes^"), p.Base)
	}
	p.Fresh = true
	worksAgain("when fresh")
	p.Fresh, p.Base = false, p.git.Commit("Go on")
	worksAgain("after a push")
	p.git.Git("commit", "--quiet", "--amend", "--allow-empty", "--message", "Go on, reworded")
	p.Base = p.git.Git("rev-parse", "HEAD")
	worksAgain("after a forced push")
}

func TestABranchWithSomeoneElsesCommitIsLeftAlone(t *testing.T) {
	p := newProject(t, nil)
	theirs := p.git.Git("commit-tree", "-p", p.Base, "-m", "Mine", p.Base+"^{tree}")
	p.git.Git("branch", "fixes", theirs)
	p.Fresh = true
	p.refuses("is not sotto's", theirs[:10])
	expect.Equal(t, "the branch", p.branch(), theirs)
}

func TestAnAuthorsTrailerProvesNoFix(t *testing.T) {
	p := newProject(t, nil)
	p.MergeTarget = p.Base
	p.Base = p.git.Commit("Take the fix\n\nSotto-Comment: 1\nSotto-State: fixed")
	record := p.run()
	expectStates(t, record, fixrecord.Discussion)
	expectText(t, record.Tasks[0].Detail, "says that it answers this")
}
