package walk_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/gitrepo"
	"sotto/internal/walk"
)

func TestAnAnswerLooksAndNeverShowsAFalseCitation(t *testing.T) {
	t.Parallel()
	repo := gitrepo.New(t)
	commit(repo, "Start", files{
		"lib/tax.py": "RATE = 2\n\nLIMIT = 9\n", "my cafés.py": "a\n", "long.py": strings.Repeat("a_long_line()\n", 900),
	})
	commit(repo, "Use it", files{"cart.py": "total(RATE)\n"})
	actions := []string{
		`{"action":"search","text":"RATE"}`, `{"action":"read","path":"lib/tax.py","line":"3"}`,
		`{"action":"read","path":"../secret","line":""}`, `{"action":"read","path":"long.py","line":"400"}`,
	}
	var turn atomic.Int64
	c, server := configWithModel(t, func(call fakemodel.Call) fakemodel.Reply {
		if len(call.Schema) > 0 {
			return fakemodel.Reply{Text: actions[turn.Add(1)-1]}
		}
		return fakemodel.Reply{
			Trickle: true,
			Text: "It is set at `tax.py:1-3` and used in cart.py:19. Ghosts (ghost.py:1) at lib/tax.py:3–44, " +
				"见my cafés.py:1 or http://a.com:80 at 12:30, s[a.b:4], in ./cart.py:1 and cart.py:1,7",
		}
	})
	var looks, shown []string
	answer, err := guideForRange(t, c, repo, "HEAD").Ask(t.Context(), walk.Question{
		Text: "What is the rate?", Earlier: []walk.Answer{{Question: "Why?", Text: "For tax."}},
		OnLook: func(text string) {
			looks = append(looks, text)
		}, OnText: func(text string) { shown = append(shown, text) },
	})
	expect.NoError(t, err)
	expect.Equal(t, "text", answer.Text,
		"It is set at `lib/tax.py:1-3` and used. Ghosts, 见my cafés.py:1 or http://a.com:80 at 12:30, s[a.b:4], in cart.py:1")
	expect.Equal(t, "citations", answer.Citations, []walk.Citation{
		{Path: "lib/tax.py", Line: 1, EndLine: 3},
		{Path: "my cafés.py", Line: 1, EndLine: 1},
		{Path: "cart.py", Line: 1, EndLine: 1},
	})
	expect.Equal(t, "removed", answer.Removed, 4)
	expect.Equal(t, "looks", looks, []string{`search "RATE"`, "read lib/tax.py", "read ../secret", "read long.py"})
	expect.Equal(t, "read", answer.Read, looks)
	expect.Equal(t, "the first and last shown", []string{shown[0], shown[len(shown)-1]}, []string{"It", answer.Text})
	for _, text := range shown {
		if strings.Contains(text, "ghost.py") || strings.Contains(text, "used in cart") ||
			strings.Contains(text, "tax.py:3") {
			t.Errorf("shown: %s", text)
		}
	}
	prompt := server.Calls()[len(actions)].Prompt
	for _, part := range []string{
		"1 + total(RATE)", "3 LIMIT = 9", "For tax.", "There is no such file", "(folder/file.ext:12)",
	} {
		if !strings.Contains(prompt, part) {
			t.Errorf("%q is not in:\n%s", part, prompt)
		}
	}
}

func TestAPatchIsAnsweredFromItsLines(t *testing.T) {
	t.Parallel()
	c, server := configWithModel(t, func(fakemodel.Call) fakemodel.Reply {
		return fakemodel.Reply{Text: "Here, a.py:7, but not at a.py:6-7 and then som", DoneReason: "length"}
	})
	g := guideForPatch(t, c, "--- a/a.py\n+++ b/a.py\n@@ -7 +7 @@\n-a()\n+b()\n")
	answer, err := g.Ask(t.Context(), walk.Question{Text: "Where?", Step: walk.WholeChange})
	expect.NoError(t, err)
	expect.Equal(t, "an answer that was cut off", []any{answer.Text, answer.Complete},
		[]any{"Here, a.py:7, but not and then …", false})
	for _, q := range []walk.Question{{Text: " "}, {Text: strings.Repeat("a", 2001)}, {Text: "Why?", Step: 1}} {
		_, err := g.Ask(t.Context(), q)
		expect.Equal(t, "refused", errors.Is(err, walk.ErrQuestion), true)
	}
	expect.Equal(t, "calls", len(server.Calls()), 1)
}

func TestAQuestionFollowsItsLinesThroughLaterCommits(t *testing.T) {
	t.Parallel()
	repo, code := gitrepo.New(t), "one()\ntwo()\nthree()\nfour()\nfive()\nsix()\n"
	base := commit(repo, "Start", files{"other.py": "x = 1\n"})
	asked := commit(repo, "Add them", files{"a.py": code, "gone.py": "gone()\n"})
	repo.Git("mv", "a.py", "b.py")
	repo.Git("rm", "gone.py")
	head := commit(repo, "Move them", files{"b.py": "x()\ny()\n" + strings.Replace(code, "five", "5", 1)})
	c, server := configWithModel(t, func(call fakemodel.Call) fakemodel.Reply {
		if len(call.Schema) > 0 {
			return fakemodel.Reply{Text: `{"action":"answer"}`}
		}
		return fakemodel.Reply{Text: "Yes."}
	})
	g := guideForRange(t, c, repo, base+"..HEAD")
	for _, c := range []struct {
		path, commit string
		line         int
		want         string
	}{
		{"b.py", head, 2, "b.py:2\n"},
		{"a.py", asked, 2, "b.py:4\n"},
		{"a.py", asked, 5, "b.py:7\n"},
		{"gone.py", asked, 1, "gone.py, at lines that are no longer known"},
		{"b.py", strings.Repeat("1", 40), 2, "b.py, at lines that are no longer known"},
		{"b.py", "--raw", 2, "b.py, at lines that are no longer known"},
		{"b.py", head, 0, "b.py, at lines that are no longer known"},
	} {
		_, err := g.Ask(t.Context(), walk.Question{
			Text: "Still?", Step: walk.WholeChange, Commit: c.commit, At: walk.Citation{Path: c.path, Line: c.line},
		})
		expect.NoError(t, err)
		if prompt := server.Calls()[len(server.Calls())-1].Prompt; !strings.Contains(prompt, c.want) {
			t.Errorf("%q is not in:\n%s", c.want, prompt)
		}
	}
}
