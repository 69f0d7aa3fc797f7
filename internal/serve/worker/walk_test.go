package worker_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"sotto/forge"
	"sotto/internal/serve/queue"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/forgebed"
)

// A walkFixture has a model that also explains hunks, reads a.py and answers questions.
type walkFixture struct {
	*fixture
	// refusing makes the model fail at all but reviews.
	refusing atomic.Bool
}

func newWalkFixture(t *testing.T, bed *forgebed.Bed) *walkFixture {
	f := &walkFixture{}
	f.fixture = newFixture(t, bed, func(call fakemodel.Call) (reply fakemodel.Reply) {
		switch schema := string(call.Schema); {
		case strings.Contains(schema, `"approach"`):
			reply.Text = `{"purpose": "It starts.", "approach": "By a call.", "impact": "It may fail."}`
		case !strings.Contains(call.Prompt, "The question:"):
			return f.answerMarks(call)
		case schema == "":
			reply.Text = "It is at a.py:2 (a.py:99)."
		case strings.Contains(call.Prompt, "Result:"):
			reply.Text = `{"action": "answer"}`
		default:
			reply.Text = `{"action": "read", "path": "a.py", "line": "1"}`
		}
		if f.refusing.Load() {
			return fakemodel.Reply{Status: http.StatusUnauthorized}
		}
		return reply
	})
	return f
}

func (f *walkFixture) expectInLastPrompt(parts ...string) {
	f.t.Helper()
	calls := f.model.Calls()
	for _, part := range parts {
		if prompt := calls[len(calls)-1].Prompt; !strings.Contains(prompt, part) {
			f.t.Errorf("%q is missing from:\n%s", part, prompt)
		}
	}
}

func TestWalkAndAskAreAnsweredOnceAfterAnOutage(t *testing.T) {
	t.Parallel()
	f := newWalkFixture(t, forgebed.NewGitHub(t, forgebed.Options{}))
	pr := f.bed.OpenPullRequest(nil, files{"a.py": buggy})
	f.say(pr, "/sotto walk", "/sotto ask Where is it?\n\nAnd why?")
	f.refusing.Store(true)
	f.expectRetry(pr, queue.Task{}, "")
	f.refusing.Store(false)
	f.handle(pr)
	f.expectSaid(pr, "By a call.", 1)
	f.expectSaid(pr, "It is at a.py:2.", 1)
	f.expectInLastPrompt("Where is it?", "And why?", "3 finish()")

	t.Log("A second walkthrough takes the place of the first, and leaves out what was dismissed.")
	const findingInWalkthrough = "It may fail.\n\n#### `a.py:2`"
	f.expectSaid(pr, findingInWalkthrough, 1)
	f.ignore(pr, "a.py")
	f.say(pr, "/sotto walk")
	f.handle(pr)
	f.expectSaid(pr, "sotto walkthrough", 1)
	f.expectSaid(pr, findingInWalkthrough, 0)
}

func TestAnInlineQuestionComesWithItsThreadAndItsCode(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		f := newWalkFixture(t, bed)
		pr := bed.OpenPullRequest(nil, files{"a.py": buggy})
		f.handle(pr)
		finding := f.inline(pr)[0]
		expect.NoError(t, bed.Other.Reply(t.Context(), pr.Ref, pr.Head(), finding, "/sotto ask Is that so?"))
		f.handle(pr)
		f.expectInLastPrompt("Is that so?", "Totals come out wrong", "a.py:2\n")
		inline := f.inline(pr)
		if len(inline) != 3 || inline[2].Thread != finding.Thread || !strings.Contains(inline[2].Body, "It is at a.py:2.") {
			t.Fatalf("the inline comments are %+v", inline)
		}

		t.Log("A question on an earlier commit follows its line.")
		question := forge.Comment{Path: "a.py", Line: 3, Body: "/sotto ask Is this needed?"}
		review := forge.Review{Commit: pr.Head(), Comments: []forge.Comment{question}}
		_, err := bed.Other.CreateReview(t.Context(), pr.Ref, review)
		expect.NoError(t, err)
		pr.Push(files{"a.py": strings.Repeat("more()\n", 30) + buggy})
		f.handle(pr)
		f.expectInLastPrompt("Is this needed?", "a.py:33\n")
	})
}

func TestOnlyTheCommandThatFailedIsToldOfTheFailure(t *testing.T) {
	f := onGitHub(t, "SOTTO_CONTEXT_WINDOW=2040")
	pr := f.bed.OpenPullRequest(nil, files{"a.py": buggy})
	f.handle(pr)
	f.ignore(pr, "a.py")
	f.say(pr, "/sotto review", "/sotto review a.py", "/sotto walk")
	f.handle(pr)
	f.expectSaid(pr, "a walkthrough needs 2048 tokens", 1)
	f.expectSaid(pr, "", 2) // The other is the summary.
	expect.Equal(t, "inline comments", len(f.inline(pr)), 2)
	f.expectStatus(pr.Head(), forge.StateSuccess, "")
}

func TestWalkAndAskCostNoCallsInShadowMode(t *testing.T) {
	f := onGitHub(t, "SOTTO_SHADOW=true")
	pr := f.bed.OpenPullRequest(nil, files{"a.py": buggy})
	f.handle(pr)
	calls := len(f.model.Calls())
	f.say(pr, "/sotto walk", "/sotto ask Why?", "/sotto ask")
	f.expectNoWrite(pr, queue.Task{})
	expect.Equal(t, "calls", len(f.model.Calls()), calls)
}
