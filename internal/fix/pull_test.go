//go:build unix

package fix_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/agent"
	"sotto/internal/config"
	"sotto/internal/fix"
	"sotto/internal/fixrecord"
	"sotto/internal/pipeline/target"
	"sotto/internal/publish/marker"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
)

// A pullRequest proposes the faulty code on a forge.
type pullRequest struct {
	forgebed.PR
	t        *testing.T
	bed      *forgebed.Bed
	model    *scriptedModel
	settings config.Settings
	// These go into each job.
	plan, push, writersOnly bool
}

func openPullRequest(t *testing.T, bed *forgebed.Bed) *pullRequest {
	bed.GrantWrite()
	base := projectFiles(t)
	delete(base, "m.py")
	return &pullRequest{
		PR: bed.OpenPullRequest(base, files{"m.py": faultyCode}),
		t:  t, bed: bed, model: newScriptedModel(), settings: testSettings(t),
	}
}

func (p *pullRequest) comment(by account.Client, line int, body string) forge.Comment {
	p.t.Helper()
	review := forge.Review{Commit: p.Head(), Comments: []forge.Comment{{Path: "m.py", Line: line, Body: body}}}
	_, err := by.CreateReview(p.t.Context(), p.Ref, review)
	expect.NoError(p.t, err)
	return p.inline(body)[0]
}

func (p *pullRequest) reply(by account.Client, to forge.Comment, body string) {
	p.t.Helper()
	expect.NoError(p.t, by.Reply(p.t.Context(), p.Ref, p.Head(), to, body))
}

// inline returns the inline comments that have a text.
func (p *pullRequest) inline(text string) []forge.Comment {
	p.t.Helper()
	all, err := p.bed.Other.InlineComments(p.t.Context(), p.Ref)
	expect.NoError(p.t, err)
	return slices.DeleteFunc(all, func(c forge.Comment) bool { return !strings.Contains(c.Body, text) })
}

func (p *pullRequest) try(actions ...agent.Action) (fixrecord.Record, error) {
	p.t.Helper()
	fetched, err := target.PullRequest(p.t.Context(), p.bed.Bot, p.bed.Driver, p.Ref, p.settings)
	expect.NoError(p.t, err)
	defer fetched.Close()
	expect.NoError(p.t, fetched.Configure(p.t.Context(), p.settings))
	p.model.actions = actions
	return fix.PullRequestJob{
		Job:    fix.Job{Model: p.model, Settings: p.settings, PlanOnly: p.plan, Unconfined: true},
		Client: p.bed.Bot, Target: fetched, Login: p.bed.BotLogin, Push: p.push, WritersOnly: p.writersOnly,
	}.Run(p.t.Context())
}

func (p *pullRequest) run(actions ...agent.Action) fixrecord.Record {
	p.t.Helper()
	record, err := p.try(actions...)
	expect.NoError(p.t, err)
	return record
}

// pushed returns the commit of the fixes' branch on the forge, or "".
func (p *pullRequest) pushed() string { return p.bed.Branch(fix.PullBranch(p.Ref.Number)) }

func (p *pullRequest) onlyDraft() forge.PullRequest {
	p.t.Helper()
	open, err := p.bed.Other.OpenPullRequests(p.t.Context(), p.Ref, time.Time{})
	expect.NoError(p.t, err)
	open = slices.DeleteFunc(open, func(o forge.PullRequest) bool { return o.HeadBranch != fix.PullBranch(p.Ref.Number) })
	if len(open) != 1 {
		p.t.Fatalf("the drafts are %+v", open)
	}
	return open[0]
}

func TestFixesBecomeOneDraftThatLaterRunsUpdate(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		p := openPullRequest(t, bed)
		p.comment(bed.Other, 1, "This squares it.")
		kept := p.run(honestFix()...)
		expect.Equal(t, "pushed unasked", p.pushed(), "")
		expect.Equal(t, "comments", len(p.inline("")), 1)

		t.Log("What was shown is what is pushed, with no more work.")
		_, err := fixrecord.Save(p.settings.DataDir, kept, time.Hour)
		expect.NoError(t, err)
		p.push = true
		first, draft := p.run(), p.onlyDraft()
		expect.Equal(t, "the head", []string{first.Head, p.pushed()}, []string{kept.Head, kept.Head})
		if !draft.Draft || draft.BaseBranch == "main" || draft.URL != first.Draft {
			t.Errorf("the draft is %+v", draft)
		}
		expectText(t, draft.Body, "**fixed**", "## Walkthrough", "It multiplies.", "**Answers** `m.py:1`",
			"test_three without the fix: 0 passed, 1 failed")
		expectText(t, fix.Summary(first, 0), "ready to read ([draft]("+draft.URL+"))")

		t.Log("Each comment is answered once.")
		calls := len(p.model.prompts)
		p.comment(bed.Other, 2, "Why not a shift?")
		expectStates(t, p.run(), fixrecord.Fixed, fixrecord.Discussion)
		expect.Equal(t, "more calls", len(p.model.prompts)-calls, 1)
		for _, reply := range []string{"**fixed** in `" + kept.Head[:10], "**discussion**: It was taken for a question"} {
			expect.Equal(t, reply, len(p.inline(reply)), 1)
		}
		expectText(t, p.onlyDraft().Body, "Left to discuss", "Why not a shift?")

		t.Log("After the author's push, it starts again from there.")
		p.Push(files{"notes.txt": "a\n"})
		p.model.verdict = "partial"
		expect.Equal(t, "the branch", p.run(honestFix()...).Head, p.pushed())
		expectText(t, p.onlyDraft().Body, "**partial**", "**discussion**", "fails without the change", p.Head()[:10])

		theirs := bed.PushTo(fix.PullBranch(p.Ref.Number), files{"theirs.txt": "a\n"})
		_, err = p.try()
		expectSetupError(t, err, "is not sotto's")
		expect.Equal(t, "the branch", p.pushed(), theirs)
	})
}

func TestOnlyARunThatEndsWithAFixIsPushed(t *testing.T) {
	t.Parallel()
	p := openPullRequest(t, forgebed.NewGitHub(t, forgebed.Options{}))
	p.push = true
	giveUp := agent.Action{"action": "stop", "why": "It is not."}
	squares := p.comment(p.bed.Other, 1, "This squares it.")
	expectStates(t, p.run(giveUp), fixrecord.NeedsHuman)
	expect.Equal(t, "pushed with no fix", p.pushed(), "")
	expect.Equal(t, "replies", len(p.inline("**needs-human**: The model gave up")), 1)

	p.comment(p.bed.Other, 2, "This is slow too.")
	stopped, err := p.try(addTest(testThree), fixCode(), edit("m.py", "", "subprocess.run(x)"), done(""),
		agent.Action{"action": "fail"})
	expect.Equal(t, "it ended with the outage", errors.Is(err, errOutage), true)
	expect.Equal(t, "pushed after an outage", p.pushed(), "")

	t.Log("The draft keeps an earlier run's flags, and outlasts a failure of its walkthrough.")
	p.model.failsToExplain = true
	expect.Equal(t, "the head", p.run(giveUp).Head, stopped.Head)
	expectText(t, p.onlyDraft().Body, "Look at these", "starts a process", "This walkthrough is incomplete.")

	t.Log("A fix whose thread is resolved is not offered again.")
	p.ResolveThread(p.bed.OtherLogin, squares)
	expect.Equal(t, "the head", p.run(giveUp).Head, "")
}

func TestOpenThreadsBecomeTasksAtTheirCurrentLines(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		p := openPullRequest(t, bed)
		code := faultyCode + "a()\nb()\nc()\nd()\ne()\nf()\n"
		p.Push(files{"m.py": code})
		reader, _ := bed.Reader()
		finding := func(line int, title string) forge.Comment {
			return p.comment(bed.Bot, line, marker.Marker{Kind: marker.KindFinding}.String()+"\n\n"+title)
		}
		p.reply(reader, finding(1, "Stands"), "/sotto ignore")
		p.reply(bed.Other, finding(2, "Dismissed"), "/sotto ignore")
		p.reply(bed.Other, finding(3, "Discussed"), "Use a shift.")
		p.ResolveThread(bed.OtherLogin, p.comment(bed.Other, 4, "Resolved"))
		p.comment(bed.Other, 5, "/sotto ask Why?")
		p.comment(bed.Other, 6, "Slow.\n/sotto fix")
		p.comment(reader, 7, "From a reader")
		p.Push(files{"m.py": strings.Repeat("import os\r\n", 60) + code})

		type task struct {
			line    int
			text    string
			finding bool
		}
		tasks := func() (list []task) {
			for _, t := range p.run().Tasks {
				list = append(list, task{t.Comment.Line, strings.TrimSpace(t.Comment.Text), t.Comment.Finding})
			}
			return list
		}
		want := []task{
			{61, "Stands", true},
			{63, "Discussed\n\nReply by " + bed.OtherLogin + ": Use a shift.", false},
			{66, "Slow.\n/sotto fix", false},
			{67, "From a reader", false},
		}
		p.plan = true
		expect.Equal(t, "tasks", tasks(), want)
		p.writersOnly = true
		expect.Equal(t, "tasks from writers", tasks(), want[:3])
	})
}

func TestAForkGetsNoDraftAndAClosedPullRequestNoFix(t *testing.T) {
	t.Parallel()
	p := openPullRequest(t, forgebed.NewGitHub(t, forgebed.Options{}))
	p.Close()
	_, err := p.try()
	expectSetupError(t, err, "is closed")

	p.PR, p.push = p.bed.OpenFromFork(nil, files{"m.py": faultyCode}), true
	_, err = p.try()
	expectSetupError(t, err, "in a fork", "leave out --push")
}
