package cli_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"sotto/forge"
	"sotto/internal/publish/marker"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/forgebed"
	"sotto/internal/walk"
)

// A walkingModel explains, reads cart.py, answers, and reviews as a markedModel does.
type walkingModel struct {
	*fakemodel.Server
	// refusing makes it fail at all but reviews, and refused counts those calls.
	refusing atomic.Bool
	refused  atomic.Int64
}

func newWalkingModel(t *testing.T) *walkingModel {
	m := &walkingModel{}
	m.Server = fakemodel.New(t, func(call fakemodel.Call) fakemodel.Reply {
		var text string
		switch schema := string(call.Schema); {
		case strings.Contains(schema, `"approach"`):
			text = `{"purpose": "It serves @everyone.", "approach": "By a call.", "impact": "It may fail."}`
		case strings.Contains(schema, "anyOf") && !strings.Contains(call.Prompt, "Result:"):
			text = `{"action": "read", "path": "cart.py", "line": "1"}`
		case strings.Contains(schema, "anyOf"):
			text = `{"action": "answer"}`
		case schema == "":
			text = "It is at cart.py:3 (cart.py:99)."
		default:
			return fakemodel.Reply{Text: answerMarks(call)}
		}
		if m.refusing.Load() {
			m.refused.Add(1)
			return fakemodel.Reply{Status: http.StatusUnauthorized}
		}
		return fakemodel.Reply{Text: text}
	})
	return m
}

func TestWalkPrints(t *testing.T) {
	t.Parallel()
	model := newWalkingModel(t)
	sh := newShell(t, model.URL)
	patch := sh.write("a.patch", newFile("cart.py", "start()", "add()", `boom("major")`)+newFile("b.py", "import os"))
	mustHold(t, sh.run(0, "walk", patch).stdout.String(), "+add()", "**Purpose:** It serves `@everyone`.",
		"Totals come out wrong", "`Imports` (trivial)")
	calls := len(model.Calls())
	got := printed[walk.Walkthrough](sh.run(0, "walk", patch, "--format", "json"))
	expect.Equal(t, "findings at the hunk", len(got.Steps[0].Findings), 1)
	got = printed[walk.Walkthrough](sh.run(0, "walk", patch, "--format", "json", "--no-review", "--path", "cart.py"))
	expect.Equal(t, "steps and findings", []int{len(got.Steps), len(got.Steps[0].Findings)}, []int{1, 0})
	expect.Equal(t, "calls", len(model.Calls()), calls)
	mustHold(t, sh.run(0, "walk", patch, "--ask", "Where?").stdout.String(), "It is at cart.py:3.", "removed 1 citation")

	for _, args := range [][]string{
		{"--format", "sarif"}, {"--ask", ""}, {"--post"}, {"--staged"}, {"--context-window", "1024"},
	} {
		sh.run(2, append([]string{"walk", patch}, args...)...)
	}
	mustHold(t, sh.run(0, "walk", sh.write("empty.patch", "")).stdout.String(), "no change")
	model.refusing.Store(true)
	mustHold(t, sh.run(3, "walk", patch, "--no-cache").says("401").stdout.String(), "is incomplete", "**Not explained:**",
		"Totals come out wrong")
	model.Close()
	sh.run(3, "walk", patch, "--ask", "Where?")
	mustHold(t, sh.run(3, "walk", patch).stdout.String(), "The review is incomplete")
}

func TestWalkPostsOneComment(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		sh, pr := newShell(t, newWalkingModel(t).URL, bed.Env()...), openBuggy(bed)
		sh.run(0, "walk", pr.URL, "--post")
		first := conversationOf(t, bed, pr).expect(t, 0, 1).comments[0]
		mustHold(t, first.Body, `"kind":"walk"`, "<details>", "Totals come out wrong")
		_, _, own := marker.Read(first, bed.BotLogin)
		expect.Equal(t, "it is known as sotto's", own, true)

		pr.Push(files{"more.py": "more()\n"})
		sh.run(0, "walk", pr.URL, "--post")
		second := conversationOf(t, bed, pr).expect(t, 0, 1).comments[0]
		expect.Equal(t, "the comment", second.ID, first.ID)
		mustHold(t, second.Body, "more.py", pr.Head()[:10])
		sh.run(0, "walk", pr.URL, "--post", "--path", "more.py")
		mustHold(t, conversationOf(t, bed, pr).expect(t, 0, 1).comments[0].Body, "This covers only more.py.")
	})
}

func TestWalkAndAskOnAPullRequest(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		bed.GrantWrite()
		model, pr := newWalkingModel(t), openBuggy(bed)
		s := newService(newShell(t, model.URL, bed.Env()...)).start()
		say := func(body string) {
			_, err := bed.Other.CreateComment(t.Context(), pr.Ref, body)
			expect.NoError(t, err)
		}
		settle := func() {
			s.poke(bed, pr)
			s.idle()
		}
		reader, _ := bed.Reader()
		_, err := reader.CreateComment(t.Context(), pr.Ref, "/sotto ask May I?")
		expect.NoError(t, err)
		say("/sotto ask")
		say("/sotto walk")
		say("/sotto ask Where is it?\n\nAnd why?")
		model.refusing.Store(true)
		s.poke(bed, pr)
		expect.Eventually(t, "an outage", func() bool {
			return strings.Contains(s.metrics(), `"retried"} 1`) || model.refused.Load() > 1
		})
		model.refusing.Store(false)
		settle()
		for _, text := range []string{"need write access", "question is empty", "It is at cart.py:3.", "<details>"} {
			expect.Equal(t, text, len(botSaid(t, bed, pr, text)), 1)
		}
		mustHold(t, botSaid(t, bed, pr, "<details>")[0].Body, "By a call.", "Totals come out wrong")
		mustHold(t, lastPrompt(model), "Where is it?", "And why?", "4 finish()")

		finding := conversationOf(t, bed, pr).inline[0]
		reply := func(body string) { expect.NoError(t, bed.Other.Reply(t.Context(), pr.Ref, pr.Head(), finding, body)) }
		reply("/sotto ask Is that so?")
		settle()
		mustHold(t, lastPrompt(model), "Is that so?", "Totals come out wrong", "cart.py:3\n")
		answer := conversationOf(t, bed, pr).inline[2]
		mustHold(t, answer.Body, "It is at cart.py:3.")
		expect.Equal(t, "the thread", answer.Thread, finding.Thread)

		reply("/sotto ignore")
		say("/sotto walk")
		settle()
		walks := botSaid(t, bed, pr, "<details>")
		expect.Equal(t, "one walkthrough, without what was dismissed", len(walks) == 1 &&
			!strings.Contains(walks[0].Body, "Totals"), true)
		expect.Equal(t, "inline comments", len(conversationOf(t, bed, pr).inline), 4)
	})
}

func lastPrompt(m *walkingModel) string { return m.Calls()[len(m.Calls())-1].Prompt }

func TestAQuestionOnAnEarlierCommitFindsItsCode(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		bed.GrantWrite()
		model, pr := newWalkingModel(t),
			bed.OpenPullRequest(files{"a.py": "a()\n"}, files{"cart.py": "start()\nadd()\nfinish()\n"})
		question := forge.Comment{Path: "cart.py", Line: 2, Body: "/sotto ask Is this needed?"}
		_, err := bed.Other.CreateReview(t.Context(), pr.Ref,
			forge.Review{Commit: pr.Head(), Comments: []forge.Comment{question}})
		expect.NoError(t, err)
		pr.Push(files{"cart.py": strings.Repeat("more()\n", 30) + "start()\nadd()\nfinish()\n"})
		s := newService(newShell(t, model.URL, bed.Env()...)).start()
		s.poke(bed, pr)
		s.idle()
		mustHold(t, lastPrompt(model), "Is this needed?", "cart.py:32\n")
	})
}

func TestWalkAndAskPostNothingInShadowMode(t *testing.T) {
	bed := writableGitHub(t)
	model, pr := newWalkingModel(t), openBuggy(bed)
	for _, body := range []string{"/sotto walk", "/sotto ask Why?", "/sotto ask"} {
		_, err := bed.Other.CreateComment(t.Context(), pr.Ref, body)
		expect.NoError(t, err)
	}
	before := len(bed.GitHub.Requests())
	model.refusing.Store(true)
	s := newService(newShell(t, model.URL, bed.Env()...).with("SOTTO_SHADOW=true")).start()
	s.poke(bed, pr)
	s.idle()
	mustHold(t, s.log(), "reviewed")
	expect.Equal(t, "calls beside the review's", model.refused.Load(), 0)
	for _, r := range bed.GitHub.Requests()[before:] {
		if r.Method != http.MethodGet && !strings.HasSuffix(r.Path, "/git-upload-pack") &&
			!strings.HasSuffix(r.Path, "/graphql") {
			t.Errorf("it sent %s %s", r.Method, r.Path)
		}
	}
	conversationOf(t, bed, pr).expect(t, 0, 3)
}

func TestOnlyTheCommandThatFailedHearsOfIt(t *testing.T) {
	bed := writableGitHub(t)
	pr := openBuggy(bed)
	s := newService(newShell(t, newWalkingModel(t).URL, bed.Env()...).with("SOTTO_CONTEXT_WINDOW=2040")).start()
	s.poke(bed, pr)
	s.idle()
	expect.NoError(t, bed.Other.Reply(t.Context(), pr.Ref, pr.Head(), conversationOf(t, bed, pr).inline[0],
		"/sotto ignore"))
	for _, body := range []string{"/sotto review", "/sotto review cart.py", "/sotto walk"} {
		_, err := bed.Other.CreateComment(t.Context(), pr.Ref, body)
		expect.NoError(t, err)
	}
	s.poke(bed, pr)
	s.idle()
	expect.Equal(t, "replies, and summaries of a failure", len(botSaid(t, bed, pr, "a walkthrough needs 2048 tokens")), 1)
	conversationOf(t, bed, pr).expect(t, 2, 5)
	statuses := bed.Statuses(pr.Head())
	expect.Equal(t, "the status", statuses[len(statuses)-1].State, forge.StateSuccess)
}
