//go:build real

package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"sotto/forge"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
)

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
		model := newWalkingModel(t)
		pr := bed.OpenPullRequest(files{"a.py": "a()\n"}, files{"cart.py": "start()\nadd()\nfinish()\n"})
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

func TestOnlyTheCommandThatFailedIsAnsweredWithTheFailure(t *testing.T) {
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
