package eval

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"sotto/inference"
	"sotto/internal/testbed/expect"
	"sotto/review"
)

// A scriptedModel counts a token for each byte, and keeps what it is asked.
type scriptedModel struct {
	window, slots int
	answer        func(prompt string) (string, error)

	mu    sync.Mutex
	asked []inference.Request
}

func (m *scriptedModel) Count(text string) int { return len(text) }

func (m *scriptedModel) Info() inference.Info {
	return inference.Info{Model: "scripted", Window: m.window, Slots: m.slots}
}

func (m *scriptedModel) Ask(_ context.Context, req inference.Request) (inference.Answer, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.asked = append(m.asked, req)
	text, err := m.answer(req.Prompt)
	return inference.Answer{
		Text: text, Usage: inference.Usage{Calls: 1, PromptTokens: 100, CachedTokens: 40, OutputTokens: 7},
	}, err
}

func findsNothing(string) (string, error) { return `{"findings":[]}`, nil }

func baselineArm(model review.Model) Arm {
	return Arm{
		Name: "plain", Baseline: true, Reviewer: review.Reviewer{Model: model},
		Policy: func(string) review.Policy { return review.Policy{Ignore: []string{"ignored.py"}} },
	}
}

func measureBaseline(t *testing.T, answers review.Cache, model review.Model, cases ...Case) Run {
	t.Helper()
	run, err := Runner{Answers: answers}.Measure(t.Context(), baselineArm(model), cases, Options{})
	expect.NoError(t, err)
	return run
}

func addedFile(path string, lines ...string) string {
	return fmt.Sprintf("--- /dev/null\n+++ b/%s\n@@ -0,0 +1,%d @@\n+%s\n", path, len(lines), strings.Join(lines, "\n+"))
}

func TestTheBaselineReadsTheWholeChangeAtOnce(t *testing.T) {
	t.Parallel()
	model := &scriptedModel{window: 8192, answer: func(string) (string, error) {
		return `{"findings":[{"path":"b.py","line":1,"comment":"x","confidence":50},
			{"path":"b.py","line":1,"comment":"again","confidence":99},
			{"path":"a.py","line":8,"comment":"y","confidence":49}]}`, nil
	}}
	run := measureBaseline(t, &MemoryCache{}, model, Case{
		Title: "Tidy", Diff: "--- a/a.py\n+++ b/a.py\n@@ -7,2 +7,2 @@ def f():\n keep()\n-old()\n+new()\n" +
			addedFile("b.py", "other()") + addedFile("ignored.py", "skipped()"),
		Expected: []Defect{
			{Path: "a.py", StartLine: 8, EndLine: 8, Needs: "repo"}, {Path: "b.py", StartLine: 1, EndLine: 1, Needs: "hunk"},
		},
	})
	expect.Equal(t, "the calls", len(model.asked), 1)
	expect.Equal(t, "the prompt", model.asked[0].Prompt,
		"Title: Tidy\n\nFile: a.py\n@@ def f():\n keep()\n8 -old()\n8 +new()\n\nFile: b.py (added)\n@@\n1 +other()\n")
	expect.Equal(t, "by needs", run.Needs, map[string]DefectCount{"hunk": {1, 1}, "repo": {1, 0}})
	expect.Equal(t, "lost", run.Lost, map[string]int{"low_confidence": 1})
	f := run.Overall
	expect.Equal(t, "the comments", []int{f.Comments, f.OnDefect, f.Right}, []int{2, 2, 1})
}

func TestTheBaselineFillsEachPromptAndGoesOnAfterAFailure(t *testing.T) {
	t.Parallel()
	var lines []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintf("step(%03d)", i))
	}
	model := &scriptedModel{window: 4000, answer: func(string) (string, error) { return "", errors.New("refused") }}
	run := measureBaseline(t, &MemoryCache{}, model, Case{Diff: addedFile("a.py", lines...) + addedFile("b.py", "end()")})
	expect.Equal(t, "the error", run.Results[0].Error, "refused")
	var all string
	for i, req := range model.asked {
		free := model.window - templateTokens - req.MaxTokens - len(req.System+req.Prompt)
		if free < 0 || i < len(model.asked)-1 && free >= len("300 +step(299)\n") {
			t.Errorf("prompt %d leaves %d tokens free", i, free)
		}
		expect.Contains(t, req.Prompt, "File: a.py")
		all += req.Prompt
	}
	expect.Equal(t, "the lines", []int{strings.Count(all, "+step("), strings.Count(all, "+end()")}, []int{300, 1})
}

func TestCleanCostIsTheSameHoweverTheCasesRun(t *testing.T) {
	t.Parallel()
	one, two := Case{Title: "One", Diff: addedFile("a.py", "a()")}, Case{Title: "Other", Diff: addedFile("b.py", "b()")}
	buggy := Case{Title: "Bug", Diff: addedFile("c.py", "c()"), Expected: []Defect{{Path: "c.py"}}}
	model, answers := &scriptedModel{window: 8192, answer: findsNothing}, &MemoryCache{}
	first := measureBaseline(t, answers, model, one, two)

	diff := len(one.Diff + two.Diff)
	sent := 2*len(baselineSystem+"\n") + len(model.asked[0].Prompt+model.asked[1].Prompt)
	unshared := sent - len(baselineSystem+"\nTitle: O")
	want := &TotalCost{
		Cases: 2, Calls: 2, DiffTokens: diff, SentTokens: sent, NewTokens: unshared, PromptTokens: 200, CachedTokens: 80,
		OutputTokens: 14, SentRatio: float64(sent) / float64(diff), NewRatio: float64(unshared) / float64(diff),
	}
	expect.Equal(t, "alone", first.Overall.CleanCost, want)
	model.slots = 3
	for _, cache := range []*MemoryCache{answers, {}} {
		expect.Equal(t, "among others", measureBaseline(t, cache, model, buggy, one, buggy, two).Overall.CleanCost, want)
	}

	var text strings.Builder
	expect.NoError(t, Report{Runs: []Run{first}}.WriteText(&text))
	expect.Contains(t, text.String(), fmt.Sprintf("%d (%.2fx)", unshared, want.NewRatio), "80 of 200")
}
