package fix

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"strings"
	"text/template"

	"sotto/inference"
	"sotto/internal/agent"
	"sotto/internal/fixrecord"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

func newPrompts() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"quoted": agent.Quoted}).ParseFS(promptFiles,
		"prompts/*.tmpl"))
}

// A brief is what a prompt is made from.
type brief struct {
	fixrecord.Task
	Code string
	// Tests names test files nearby, and Sample is the start of the first.
	Tests  []string
	Sample string
}

// text panics if a template fails, which only an edit to one can cause.
func (r *run) text(name string, b brief) string {
	var out strings.Builder
	if err := r.prompts.ExecuteTemplate(&out, name, b); err != nil {
		panic(err)
	}
	return out.String()
}

// brief shows the code around a task, and leaves room in the window for the rest.
func (r *run) brief(ctx context.Context, t fixrecord.Task) (brief, error) {
	const before, lines = 20, 50
	code, err := agent.Page(ctx, r.bench, t.Comment.Path, t.Comment.Line-before, lines)
	window := r.Model.Info().Window
	t.Comment.Text = agent.Clip(r.Model, t.Comment.Text, window/10)
	return brief{Task: t, Code: agent.Clip(r.Model, code, window/6)}, err
}

// addTests shows where a test belongs, and how tests are written there.
func (r *run) addTests(ctx context.Context, b *brief) (err error) {
	const lines = 40
	if b.Tests, err = r.nearbyTests(ctx, b.Comment.Path); err != nil || len(b.Tests) == 0 || !b.Behaviour {
		return err
	}
	sample, err := agent.Page(ctx, r.bench, b.Tests[0], 1, lines)
	b.Sample = agent.Clip(r.Model, sample, r.Model.Info().Window/12)
	return err
}

// ask puts one question, in a conversation of its own.
func (r *run) ask(ctx context.Context, system, prompt, schema string, answer any) error {
	const answerTokens = 300
	got, err := r.Model.Ask(ctx, inference.Request{
		System: r.text(system, brief{}), Prompt: prompt, Schema: json.RawMessage(schema), MaxTokens: answerTokens,
	})
	if err == nil && json.Unmarshal([]byte(got.Text), answer) != nil {
		return fmt.Errorf("%w: it does not fit the schema", inference.ErrBadAnswer)
	}
	return err
}
