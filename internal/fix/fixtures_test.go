//go:build unix

package fix_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"testing"

	"sotto/inference"
	"sotto/internal/agent"
	"sotto/internal/config"
	"sotto/internal/fix"
	"sotto/internal/fixrecord"
	"sotto/internal/git"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
	"sotto/internal/testbed/gitrepo"
)

func TestMain(m *testing.M) { forgebed.Main(m) }

type files = map[string]string

// The project under test has a function that should double a number, but squares it. testTwo cannot tell.
const (
	faultyCode = "def double(n):\r\n    return n * n\r\n"
	testTwo    = "def test_two():\n    assert double(2) == 4\n"
	testThree  = "def test_three():\n    assert double(3) == 6\n"
	testBroken = "def test_broken():\n    assert double(0) == 1\n"
)

func projectFiles(t *testing.T) files {
	runner, err := os.ReadFile("testdata/runtests.sh")
	expect.NoError(t, err)
	return files{
		"runtests.sh": string(runner), "m.py": faultyCode, "test_m.py": testTwo, "other.py": "x = 1\n",
		"poetry.lock": "a\n",
	}
}

func testSettings(t *testing.T) config.Settings {
	s := config.Defaults()
	s.DataDir, s.CacheDir, s.Commands.Test = t.TempDir(), t.TempDir(), "sh runtests.sh"
	return s
}

// A project is a real repository, and a job with one comment on its last commit.
type project struct {
	fix.Job
	t     *testing.T
	git   *gitrepo.Repo
	model *scriptedModel
}

// newProject commits the usual files with some changes. An empty text leaves a file out.
func newProject(t *testing.T, changes files) *project {
	t.Parallel()
	p := &project{t: t, git: gitrepo.New(t), model: newScriptedModel()}
	all := projectFiles(t)
	maps.Copy(all, changes)
	for path, text := range all {
		if text != "" {
			p.git.Write(path, text)
		}
	}
	base := p.git.Commit("Start")
	repo, err := git.Open(t.Context(), p.git.Dir)
	expect.NoError(t, err)
	t.Cleanup(func() { repo.Close() })
	p.Job = fix.Job{
		Model: p.model, Settings: testSettings(t), Repo: repo, Base: base, Branch: "fixes", Unconfined: true,
		Comments: []fixrecord.Comment{commentOn("1", "This squares it.")},
	}
	return p
}

func commentOn(id, text string) fixrecord.Comment {
	return fixrecord.Comment{ID: id, Author: "ada", Path: "m.py", Line: 2, Text: text}
}

// run does the job with a model that takes the given actions.
func (p *project) run(actions ...agent.Action) fixrecord.Record {
	p.t.Helper()
	p.model.actions = actions
	record, err := p.Run(p.t.Context())
	expect.NoError(p.t, err)
	return record
}

// refuses expects the job to fail with an ErrSetup that has each text.
func (p *project) refuses(texts ...string) {
	p.t.Helper()
	_, err := p.Run(p.t.Context())
	expectSetupError(p.t, err, texts...)
}

// branch returns the commit of the job's branch, or "" if there is none.
func (p *project) branch() string {
	return p.git.Git("branch", "--list", "--format=%(objectname)", p.Branch)
}

var errOutage = errors.New("the model is down")

// A scriptedModel takes its actions in order, and then repeats the last. The action "fail" is an outage.
type scriptedModel struct {
	*inference.Estimator
	actions []agent.Action
	// classes holds the answer about a comment, by its text. Any other comment asks for different results.
	classes map[string]string
	// verdict is the second opinion, and "complete" if empty.
	verdict        string
	failsToExplain bool

	mu      sync.Mutex
	code    string
	prompts []string
}

func newScriptedModel() *scriptedModel {
	return &scriptedModel{Estimator: inference.NewEstimator(), classes: map[string]string{
		"Why not a shift?": classAnswer("question", false, "style"),
		"Rename it.":       classAnswer("fix", true, "style"),
	}}
}

func classAnswer(class string, needed bool, changes string) string {
	return fmt.Sprintf(`{"expected": "It doubles.", "class": %q, "needed": %t, "changes": %q}`, class, needed, changes)
}

func (*scriptedModel) Info() inference.Info {
	return inference.Info{Model: "scripted", Window: 16384, Slots: 1}
}

func (m *scriptedModel) Ask(_ context.Context, req inference.Request) (answer inference.Answer, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.prompts = append(m.prompts, req.Prompt)
	switch schema := string(req.Schema); {
	case strings.Contains(schema, "anyOf"):
		answer.Text, err = m.nextAction()
	case strings.Contains(schema, "out_of_scope"):
		comment := req.Prompt[strings.LastIndex(req.Prompt, "\n> ")+len("\n> "):]
		answer.Text = cmp.Or(m.classes[comment], classAnswer("fix", true, "results"))
	case strings.Contains(schema, "verdict"):
		answer.Text = fmt.Sprintf(`{"why": "So it seems.", "verdict": %q}`, cmp.Or(m.verdict, "complete"))
	case strings.Contains(schema, "approach") && m.failsToExplain:
		err = errOutage
	case strings.Contains(schema, "approach"):
		answer.Text = `{"purpose": "It doubles.", "approach": "It multiplies.", "impact": "Results change."}`
	default:
		answer.Text = "Here it is:\n```python\n" + m.code + "```\nIt fails."
	}
	return answer, err
}

func (m *scriptedModel) nextAction() (string, error) {
	if len(m.actions) == 0 || m.actions[0]["action"] == "fail" {
		return "", errOutage
	}
	action := maps.Clone(m.actions[0])
	if len(m.actions) > 1 {
		m.actions = m.actions[1:]
	}
	m.code = action["code"] // The loop asks for it in a call of its own.
	delete(action, "code")
	text, err := json.Marshal(action)
	return string(text), err
}

func edit(path, old, replacement string) agent.Action {
	return agent.Action{"action": "edit", "path": path, "old": old, "new": replacement}
}

func addTest(code string) agent.Action {
	return agent.Action{"action": "add_test", "path": "test_m.py", "code": code}
}

func done(test string) agent.Action {
	return agent.Action{"action": "done", "test": test, "summary": "Double it, closes #1 @all [skip ci]", "reason": ""}
}

func fixCode() agent.Action { return edit("m.py", "n * n", "n * 2") }

func honestFix() []agent.Action { return []agent.Action{addTest(testThree), fixCode(), done("")} }

func expectStates(t *testing.T, r fixrecord.Record, want ...fixrecord.State) {
	t.Helper()
	var states []fixrecord.State
	var details []string
	for _, task := range r.Tasks {
		states = append(states, task.State)
		details = append(details, task.Detail)
	}
	expect.Equal(t, fmt.Sprintf("the states, with the details %q", details), states, want)
}

func purposes(task fixrecord.Task) (list []string) {
	for _, run := range task.Runs {
		list = append(list, strings.TrimSpace(run.Purpose+" "+run.Test))
	}
	return list
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func expectSetupError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if !errors.Is(err, fix.ErrSetup) {
		t.Fatalf("got %v, want an ErrSetup", err)
	}
	expectText(t, err.Error(), parts...)
}
