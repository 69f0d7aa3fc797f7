package fix

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"sotto/inference"
	"sotto/internal/agent"
	"sotto/internal/fixrecord"
	"sotto/internal/git"
	"sotto/internal/source/pathkind"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

var prompts = agent.ParsePrompts(promptFiles)

// promptData is what the prompt templates are given.
type promptData struct {
	fixrecord.Task
	Code string
	// Tests names test files nearby, and Sample is the start of the first.
	Tests  []string
	Sample string
	// FailingTest names a test that already shows the defect.
	FailingTest string
}

// promptData returns a task and the code around it, cut to leave room in the window for the conversation.
func (r *run) promptData(ctx context.Context, t fixrecord.Task) (promptData, error) {
	const linesBefore, lines, maxFiles = 20, 50, 3
	window, paths := r.Model.Info().Window, t.Paths()
	shown := paths[:min(len(paths), maxFiles)]
	var pages []string
	for _, name := range shown {
		line := t.Comment.Line
		if change := git.Successor(name, r.Changed); t.Comment.Path == "" && len(change.Hunks) > 0 {
			line = change.Hunks[0].Lines[0].Number + linesBefore
		}
		page, err := agent.Page(ctx, r.workspace, name, line-linesBefore, lines)
		if err != nil {
			return promptData{}, err
		}
		pages = append(pages, agent.Clip(r.Model, page, window/6/len(shown)))
	}
	if rest := paths[len(shown):]; len(rest) > 0 {
		pages = append(pages, "The change's other files:\n"+agent.Clip(r.Model, strings.Join(rest, "\n"), window/24))
	}
	t.Comment.Text = agent.Clip(r.Model, t.Comment.Text, window/10)
	return promptData{Task: t, Code: strings.Join(pages, "\n\n")}, nil
}

// addNearbyTests shows the model where a test belongs, and how tests are written there.
func (r *run) addNearbyTests(ctx context.Context, data *promptData) error {
	const sampleLines = 40
	files, err := r.workspace.List(ctx, ".")
	data.Tests = nearbyTests(cmp.Or(data.Paths()...), files)
	if err != nil || len(data.Tests) == 0 || !data.Behaviour {
		return err
	}
	sample, err := agent.Page(ctx, r.workspace, data.Tests[0], 1, sampleLines)
	data.Sample = agent.Clip(r.Model, sample, r.Model.Info().Window/12)
	return err
}

// nearbyTests returns a few test files in the language of file, those with a like name or the same folder first.
func nearbyTests(file string, files []string) []string {
	const maxTests = 5
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	distance := func(test string) (d int) {
		if !strings.Contains(path.Base(test), stem) {
			d += 2
		}
		if path.Dir(test) != path.Dir(file) {
			d++
		}
		return d
	}
	tests := slices.DeleteFunc(files, func(name string) bool {
		return !pathkind.IsTestFile(name) || path.Ext(name) != path.Ext(file)
	})
	slices.SortStableFunc(tests, func(a, b string) int { return distance(a) - distance(b) })
	return tests[:min(len(tests), maxTests)]
}

// ask makes one call to the model, with the named system prompt, and decodes its JSON into answer.
func (r *run) ask(ctx context.Context, system, prompt, schema string, answer any) error {
	const answerTokens = 300
	got, err := r.Model.Ask(ctx, inference.Request{
		System: prompts.Text(system, nil), Prompt: prompt, Schema: json.RawMessage(schema), MaxTokens: answerTokens,
	})
	if err == nil && json.Unmarshal([]byte(got.Text), answer) != nil {
		return fmt.Errorf("%w: it does not fit the schema", inference.ErrBadAnswer)
	}
	return err
}
