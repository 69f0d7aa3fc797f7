package cli_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"sotto/internal/publish/marker"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/forgebed"
	"sotto/internal/walk"
)

// A walkingModel explains, answers, and reviews as a markedModel does.
type walkingModel struct {
	*fakemodel.Server
	// refusing makes it fail at all but reviews.
	refusing atomic.Bool
}

func newWalkingModel(t *testing.T) *walkingModel {
	m := &walkingModel{}
	m.Server = fakemodel.New(t, func(call fakemodel.Call) (reply fakemodel.Reply) {
		switch schema := string(call.Schema); {
		case strings.Contains(schema, `"approach"`):
			reply.Text = `{"purpose": "It serves @everyone.", "approach": "By a call.", "impact": "It may fail."}`
		case schema == "":
			reply.Text = "It is at cart.py:3 (cart.py:99)."
		default:
			return fakemodel.Reply{Text: answerMarks(call)}
		}
		if m.refusing.Load() {
			return fakemodel.Reply{Status: http.StatusUnauthorized}
		}
		return reply
	})
	return m
}

func TestWalkPrints(t *testing.T) {
	t.Parallel()
	model := newWalkingModel(t)
	sh := newShell(t, model.URL)
	patch := sh.write("a.patch", newFile("cart.py", "start()", "add()", `boom("major")`)+newFile("b.py", "import os"))
	expect.Contains(t, sh.run(0, "walk", patch).stdout.String(), "+add()", "**Purpose:** It serves `@everyone`.",
		"Totals come out wrong", "`Imports` (trivial)")
	calls := len(model.Calls())
	got := printed[walk.Walkthrough](sh.run(0, "walk", patch, "--format", "json"))
	expect.Equal(t, "findings at the hunk", len(got.Steps[0].Findings), 1)
	got = printed[walk.Walkthrough](sh.run(0, "walk", patch, "--format", "json", "--no-review", "--path", "cart.py"))
	expect.Equal(t, "steps and findings", []int{len(got.Steps), len(got.Steps[0].Findings)}, []int{1, 0})
	expect.Equal(t, "calls", len(model.Calls()), calls)
	expect.Contains(t, sh.run(0, "walk", patch, "--ask", "Where?").stdout.String(),
		"It is at cart.py:3.", "removed 1 citation")

	for _, args := range [][]string{
		{"--format", "sarif"}, {"--ask", ""}, {"--post"}, {"--staged"}, {"--context-window", "1024"},
	} {
		sh.run(2, append([]string{"walk", patch}, args...)...)
	}
	expect.Contains(t, sh.run(0, "walk", sh.write("empty.patch", "")).stdout.String(), "no change")
	model.refusing.Store(true)
	refused := sh.run(3, "walk", patch, "--no-cache").says("401")
	expect.Contains(t, refused.stdout.String(), "is incomplete", "**Not explained:**", "Totals come out wrong")
	model.Close()
	sh.run(3, "walk", patch, "--ask", "Where?")
	expect.Contains(t, sh.run(3, "walk", patch).stdout.String(), "The review is incomplete")
}

func TestWalkPostsOneComment(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		sh, pr := newShell(t, newWalkingModel(t).URL, bed.Env()...), openBuggy(bed)
		sh.run(0, "walk", pr.URL, "--post")
		first := conversationOf(t, bed, pr).expect(t, 0, 1).comments[0]
		expect.Contains(t, first.Body, `"kind":"walk"`, "<details>", "Totals come out wrong")
		_, _, own := marker.Read(first, bed.BotLogin)
		expect.Equal(t, "it is known as sotto's", own, true)

		pr.Push(files{"more.py": "more()\n"})
		sh.run(0, "walk", pr.URL, "--post")
		second := conversationOf(t, bed, pr).expect(t, 0, 1).comments[0]
		expect.Equal(t, "the comment", second.ID, first.ID)
		expect.Contains(t, second.Body, "more.py", pr.Head()[:10])
		sh.run(0, "walk", pr.URL, "--post", "--path", "more.py")
		expect.Contains(t, conversationOf(t, bed, pr).expect(t, 0, 1).comments[0].Body, "This covers only more.py.")
	})
}
