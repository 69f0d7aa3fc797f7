package tui

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"sotto/internal/fixrecord"
	"sotto/internal/walk"
	"sotto/models"
)

// A call is a use of the language model, which waits for the test to end it.
type call struct {
	// name is "review", "ask", or the title of the step to explain.
	name     string
	question walk.Question
	text     string
	removed  int
	report   models.Report
	done     chan error
}

type fakeGuide struct {
	calls       chan *call
	mu          sync.Mutex
	walkthrough walk.Walkthrough
}

func (g *fakeGuide) wait(ctx context.Context, c *call) error {
	c.done = make(chan error, 1)
	select {
	case g.calls <- c:
	case <-ctx.Done():
	}
	select {
	case err := <-c.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *fakeGuide) Walkthrough() walk.Walkthrough {
	g.mu.Lock()
	defer g.mu.Unlock()
	w := g.walkthrough
	w.Steps = slices.Clone(w.Steps)
	return w
}

func (g *fakeGuide) Explain(ctx context.Context, step int) (walk.Explanation, error) {
	title := g.Walkthrough().Steps[step].Title
	if err := g.wait(ctx, &call{name: title}); err != nil {
		return walk.Explanation{}, err
	}
	return walk.Explanation{Purpose: "Why " + title, Approach: "How " + title, Impact: "Risks of " + title}, nil
}

func (g *fakeGuide) Ask(ctx context.Context, q walk.Question) (walk.Answer, error) {
	c := &call{name: "ask", question: q}
	if err := g.wait(ctx, c); err != nil {
		return walk.Answer{}, err
	}
	return walk.Answer{
		Question: q.Text, Text: c.text, Removed: c.removed, Complete: true,
		Citations: []walk.Citation{{Path: "far.go", Line: 1}, {Path: "a.go", Line: 3}},
	}, nil
}

func (g *fakeGuide) review(ctx context.Context) (models.Report, error) {
	c := &call{name: "review"}
	err := g.wait(ctx, c)
	if ctx.Err() != nil {
		return models.Report{}, nil //nolint:nilerr // An interrupted review is incomplete, and no error.
	}
	return c.report, err
}

func (g *fakeGuide) SetFindings(found []models.Finding) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, step := range g.walkthrough.Steps {
		g.walkthrough.Steps[i].Findings = slices.DeleteFunc(slices.Clone(found), func(f models.Finding) bool {
			return f.Path != step.Title
		})
	}
	g.walkthrough.Unplaced = slices.DeleteFunc(
		slices.Clone(found),
		func(f models.Finding) bool { return f.Path != "far.go" },
	)
}

// stepOf makes a step of lines that each start with their sign.
func stepOf(path string, lines ...string) walk.Step {
	h := walk.Hunk{Path: path, StartLine: 1}
	for _, line := range lines {
		h.Lines = append(h.Lines, models.Line{Kind: models.LineKind(line[0]), Number: h.EndLine + 1, Text: line[1:]})
		if line[0] != '-' {
			h.EndLine++
		}
	}
	return walk.Step{Title: path, Role: walk.Use, Hunks: []walk.Hunk{h}}
}

func threeSteps() walk.Walkthrough {
	return walk.Walkthrough{Title: "Double it", Steps: []walk.Step{
		stepOf("a.go", " func Double(n int) int {", "-\treturn n + n", "+\treturn n * n", " }"),
		stepOf("b.go", slices.Repeat([]string{"+\tcall()"}, 100)...),
		stepOf("c.go", "+var c = 3"),
	}}
}

func explained(w walk.Walkthrough) walk.Walkthrough {
	for i := range w.Steps {
		w.Steps[i].Purpose = "It is needed."
	}
	return w
}

// A reader stands in for Bubble Tea's loop and a person at the keys.
type reader struct {
	*model
	t      *testing.T
	fake   *fakeGuide
	events chan tea.Msg
}

func newReader(t *testing.T, w walk.Walkthrough, review bool) *reader {
	r := &reader{t: t, fake: &fakeGuide{walkthrough: w, calls: make(chan *call)}, events: make(chan tea.Msg, 100)}
	opts := Options{
		Color:   true,
		Dismiss: func(context.Context, models.Finding) error { return nil },
		CanFix:  func(context.Context, fixrecord.Comment) error { return nil },
	}
	if review {
		opts.Review = r.fake.review
	}
	r.model = newModel(t.Context(), r.fake, opts)
	r.send = func(msg tea.Msg) { r.events <- msg }
	t.Cleanup(r.workers.Wait)
	r.resize(80, 24)
	return r
}

func (r *reader) resize(width, height int) { r.Update(tea.WindowSizeMsg{Width: width, Height: height}) }

// keys presses some keys, and waits for the actions that they start.
func (r *reader) keys(keys ...string) {
	named := map[string]tea.KeyPressMsg{
		"enter": {Code: tea.KeyEnter}, "esc": {Code: tea.KeyEscape}, "tab": {Code: tea.KeyTab}, "left": {Code: tea.KeyLeft},
		"backspace": {Code: tea.KeyBackspace}, "ctrl+w": {Code: 'w', Mod: tea.ModCtrl},
		"ctrl+c": {Code: 'c', Mod: tea.ModCtrl},
	}
	for _, key := range keys {
		if msg, ok := named[key]; ok {
			r.Update(msg)
			continue
		}
		for _, c := range key {
			r.Update(tea.KeyPressMsg{Code: c, Text: string(c)})
		}
	}
	for r.pendingActions > 0 {
		r.next()
	}
}

func (r *reader) next() { r.Update(<-r.events) }

// called returns the next call, which must have a name.
func (r *reader) called(name string) *call {
	r.t.Helper()
	for {
		select {
		case msg := <-r.events:
			r.Update(msg)
		case c := <-r.fake.calls:
			if c.name != name {
				r.t.Fatalf("the model was called for %s, want %s", c.name, name)
			}
			return c
		}
	}
}

func (r *reader) end(c *call, err error) {
	c.done <- err
	r.next()
}

func (r *reader) converse(question, answer string) walk.Question {
	r.keys("a", question, "enter")
	c := r.called("ask")
	c.text = answer
	r.end(c, nil)
	return c.question
}

func (r *reader) text() string { return ansi.Strip(r.View().Content) }

func (r *reader) sees(parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.text(), part) {
			r.t.Errorf("%q is missing from:\n%s", part, r.text())
		}
	}
}

func (r *reader) doesNotSee(parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(r.text(), part) {
			r.t.Errorf("%q should not be in:\n%s", part, r.text())
		}
	}
}
