package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sotto/inference"
	"sotto/internal/agent"
	"sotto/internal/git"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
	"sotto/review"
)

// A scriptedModel is a model that answers from a list.
type scriptedModel struct {
	*inference.Estimator
	answers  []string
	requests []inference.Request
}

func newScriptedModel(answers ...string) *scriptedModel {
	return &scriptedModel{Estimator: inference.NewEstimator(), answers: answers}
}

func (*scriptedModel) Info() inference.Info { return inference.Info{Window: 4096, Slots: 1} }

func (p *scriptedModel) Ask(_ context.Context, req inference.Request) (inference.Answer, error) {
	p.requests = append(p.requests, req)
	return inference.Answer{Text: p.answers[len(p.requests)-1], Usage: inference.Usage{Calls: 1}}, nil
}

func act(name string, pairs ...string) string {
	a := agent.Action{"action": name}
	for i := 0; i < len(pairs); i += 2 {
		a[pairs[i]] = pairs[i+1]
	}
	text, _ := json.Marshal(a)
	return string(text)
}

// change is one commit in a repository with links to a secret outside it.
func change(t *testing.T) (*git.Diff, string) {
	g, outside := gitrepo.New(t), t.TempDir()
	expect.NoError(t, os.WriteFile(filepath.Join(outside, "key"), []byte("hunter2"), 0o600))
	expect.NoError(t, os.Symlink(outside, filepath.Join(g.Dir, "out")))
	expect.NoError(t, os.Symlink(filepath.Join(outside, "key"), filepath.Join(g.Dir, "key")))
	g.Write("src/long.py", strings.Repeat("total = total + price(item) * count(item)\n", 2000))
	g.Commit("Start")
	g.Write("src/a.py", "one()\ntwo()\ntwo()\n")
	g.Commit("Add a")
	repo, err := git.Open(t.Context(), g.Dir)
	expect.NoError(t, err)
	t.Cleanup(func() { repo.Close() })
	diff, err := repo.Range(t.Context(), "HEAD")
	expect.NoError(t, err)
	return diff, outside
}

func TestToolsStayInsideTheTree(t *testing.T) {
	diff, outside := change(t)
	workspace, err := diff.Workspace(t.Context())
	expect.NoError(t, err)
	const refused, missing = "not a path to an ordinary file", "no such file"
	for _, step := range [][2]string{
		{act("read", "path", "./src/a.py", "line", "2"), "lines 2 to 3 of 3:\n```\ntwo()"},
		{act("read", "path", "src"), "src/a.py\nsrc/long.py"},
		{act("history", "path", "src/a.py"), " Add a"},
		{act("edit", "path", "src/a.py", "old", "two()", "new", "x"), "more than once"},
		{act("edit", "path", "src/a.py", "old", "six()", "new", "x"), "not in that file"},
		{act("edit", "path", "src/a.py", "old", "one()", "new", "--uno()"), "Edited"},
		{act("edit", "path", "new/:(top)*.py", "new", "fresh()"), "Edited"},
		{act("search", "text", "--uno"), "src/a.py:1: --uno()"},
		{act("undo", "path", "src/a.py"), "as it was"},
		{act("search", "text", "--uno"), "No line"},
		{act("search", "text", "hunter2"), "No line"},
		{act("read", "path", "key"), "key"},
		{act("read", "path", "out/key"), missing},
		{act("read", "path", filepath.Join(outside, "key")), missing},
		{act("read", "path", ".git/config"), missing},
		{act("edit", "path", "key", "new", "x"), refused},
		{act("edit", "path", "out/new", "new", "x"), refused},
		{act("edit", "path", "../new", "new", "x"), refused},
		{act("edit", "path", "src", "new", "x"), refused},
		{act("edit", "path", "src/a.py/b", "new", "x"), refused},
		{act("edit", "path", "a/.GIT/hooks/x", "new", "x"), refused},
		{act("shell", "line", "ls"), "not one of the actions"},
	} {
		turns, err := agent.Loop{
			Model: newScriptedModel(
				step[0],
			),
			Turns: 1,
			Tools: append(agent.ReadTools(workspace), agent.EditTools(workspace, nil)...),
		}.Run(t.Context())
		if !errors.Is(err, agent.ErrStuck) || len(turns) != 1 || !strings.Contains(turns[0].Result, step[1]) ||
			strings.Contains(turns[0].Result, "hunter2") {
			t.Errorf("%s: got %+v and %v", step[0], turns, err)
		}
	}
	edited, err := workspace.Edited(t.Context())
	expect.NoError(t, err)
	if len(edited) != 1 || edited[0].Path != "new/:(top)*.py" {
		t.Errorf("the edits are %+v", edited)
	}
}

func TestTheTranscriptFitsTheWindowAndEndsAtFifteenTurns(t *testing.T) {
	diff, _ := change(t)
	workspace, err := diff.Workspace(t.Context())
	expect.NoError(t, err)
	model := newScriptedModel()
	for i := range 20 {
		model.answers = append(model.answers, act("read", "path", "src/long.py", "line", fmt.Sprint(100*i)))
	}
	turns, _ := agent.Loop{
		Model: model, Turns: 20, Task: strings.Repeat("A long task. ", 5000), Tools: agent.ReadTools(workspace),
	}.Run(t.Context())
	expect.Equal(t, "turns", len(turns), agent.MaxTurns)
	for i, req := range model.requests {
		if size := model.Count(req.System) + model.Count(req.Prompt) + req.MaxTokens; size > model.Info().Window {
			t.Errorf("turn %d takes %d tokens", i, size)
		}
	}
	expect.Equal(t, "the last result is shown", strings.Contains(model.requests[14].Prompt, "lines 1300 to"), true)
}

func TestAToolThatWasRepeatedIsWithheldUntilSomethingChanges(t *testing.T) {
	diff, _ := change(t)
	workspace, err := diff.Workspace(t.Context())
	expect.NoError(t, err)
	search := act("search", "text", "one")
	model := newScriptedModel(search, search, act("edit", "path", "src/a.py", "old", "one", "new", "uno"), search)
	loop := agent.Loop{
		Model: model, Turns: 4, Tools: append(agent.ReadTools(workspace), agent.EditTools(workspace, nil)...),
		Hint: func() string { return "Next: edit." },
	}
	turns, _ := loop.Run(t.Context())
	var offered []bool
	for _, req := range model.requests {
		offered = append(offered, strings.Contains(string(req.Schema), `"search"`))
		expect.Equal(t, "the advice is last", strings.Contains(req.Prompt, "Next: edit.\nYour next action"), true)
	}
	expect.Equal(t, "search is offered", offered, []bool{true, true, false, true})
	expect.Equal(t, "the last search", turns[3].Result, "No line holds that text.")
}

func TestADeepJudgeSeesWhatItLookedUp(t *testing.T) {
	diff, _ := change(t)
	in := review.Input{Investigator: agent.NewInvestigator(diff)}
	in.Change, _ = diff.Change(t.Context())
	in.Policy, _ = review.Preset("deep")
	in.Policy.Passes = []string{"general"}
	finding, _ := json.Marshal(map[string][]any{"findings": {map[string]any{
		"title": "It is never totalled", "quote": "one()", "severity": models.SeverityMajor, "category": "bug",
	}}})
	model := newScriptedModel(
		string(finding),
		act("search", "text", "total"),
		act("done", "facts", "long.py totals it."),
		"1",
	)
	report, err := review.Reviewer{Model: model}.Review(t.Context(), in)
	expect.NoError(t, err)
	expect.Equal(t, "calls", report.Usage.Calls, 4)
	expect.Equal(t, "it saw the search", strings.Contains(model.requests[2].Prompt, "src/long.py:1:"), true)
	expect.Equal(t, "the judge saw its note", strings.Contains(model.requests[3].Prompt, "> long.py totals it."), true)
	seen := report.Dropped[0].Investigation
	expect.Equal(t, "the facts on record", seen.Facts, "long.py totals it.")
	expect.Equal(t, "the looks on record", len(seen.Looks), 1)
	expect.Equal(t, "its action", seen.Looks[0].Action, map[string]string{"action": "search", "text": "total"})
	expect.Equal(t, "its result", strings.HasPrefix(seen.Looks[0].Result, "src/long.py:1:"), true)
}
