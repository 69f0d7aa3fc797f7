package walk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sotto/inference"
	"sotto/internal/agent"
	"sotto/internal/secret"
)

const (
	// MaxQuestionLength is in characters.
	MaxQuestionLength = 2000
	maxLookups        = 4
	// rememberedAnswers is how much of a conversation the model is shown.
	rememberedAnswers = 3
)

// ErrQuestion is wrapped by what is wrong with a question itself.
var ErrQuestion = errors.New("cannot answer")

// CheckQuestion returns an ErrQuestion for a text that Ask would refuse.
func CheckQuestion(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fmt.Errorf("%w: the question is empty", ErrQuestion)
	case utf8.RuneCountInString(text) > MaxQuestionLength:
		return fmt.Errorf("%w: a question may have %d characters at most", ErrQuestion, MaxQuestionLength)
	}
	return nil
}

// Ask lets the model look through the repository, if there is one, and then answer.
func (g *Guide) Ask(ctx context.Context, q Question) (Answer, error) {
	const maxAnswerTokens = 700
	if err := CheckQuestion(q.Text); err != nil {
		return Answer{}, err
	} else if q.Step < WholeChange || q.Step >= len(g.inputs) {
		return Answer{}, fmt.Errorf("%w: there is no step %d", ErrQuestion, q.Step+1)
	}
	q.Text, q.Thread = g.mask(q.Text), g.mask(q.Thread)
	repo, err := g.open(ctx)
	if err != nil {
		return Answer{}, fmt.Errorf("open the repository: %w", err)
	}
	data := g.questionData(ctx, repo, q)
	read, err := g.lookUp(ctx, repo, &data, q.OnLook)
	if err != nil {
		return Answer{}, err
	}

	var settled, shown string
	show := func(text string) {
		if q.OnText != nil && text != shown {
			shown = text
			q.OnText(text)
		}
	}
	reply, err := g.config.Model.Ask(ctx, inference.Request{
		System: prompt("ask-system", data), Prompt: prompt("answer", data),
		MaxTokens: min(g.window/6, maxAnswerTokens),
		Stream: func(text string) {
			if now := withoutLastWord(text); now != settled {
				settled = now
				show(repo.checkCitations(ctx, settled).Text)
			}
		},
	})
	cutOff := errors.Is(err, inference.ErrOverflow) && strings.TrimSpace(settled) != ""
	if cutOff {
		reply.Text = strings.TrimSpace(settled) + " …"
		err = nil
	}
	answer := repo.checkCitations(ctx, reply.Text)
	if err = errors.Join(err, ctx.Err()); err == nil && answer.Text == "" {
		err = fmt.Errorf("%w: nothing is left of it that can be shown", inference.ErrBadAnswer)
	}
	if err != nil {
		return Answer{}, err
	}
	show(answer.Text)
	return Answer{
		Schema: 1, Kind: "answer", Question: q.Text, Text: answer.Text, Citations: answer.Citations,
		Removed: answer.Removed, Read: read, Complete: !cutOff,
	}, nil
}

// mask masks the secrets in what a person wrote, the change's own included.
func (g *Guide) mask(text string) string {
	if g.config.Diff == nil {
		return secret.Mask(text)
	}
	return g.config.Diff.Repo().Secrets().Mask(text)
}

// questionData is all that the model is told before it looks anything up. It takes under half of the window.
func (g *Guide) questionData(ctx context.Context, repo *repository, q Question) promptData {
	const linesAround, maxCodeTokens = 8, 3000
	data := g.promptData()
	room := min(g.window/5, maxCodeTokens)
	step := q.Step
	if at := repo.locate(ctx, q.At, q.Commit); at.Line > 0 {
		code, _ := repo.page(ctx, at.Path, at.Line-linesAround, at.EndLine-at.Line+2*linesAround+1)
		data.Related = g.clip(fmt.Sprintf("%s:%d\n%s", at.Path, at.Line, code), room/3)
		step = stepAt(g.Walkthrough().Steps, at.Path, at.Line, at.EndLine)
		room -= room / 3
	} else if at.Path != "" {
		data.Related = g.clip(at.Path+", at lines that are no longer known", room/3)
	}
	if step >= 0 {
		data.Code = g.clip(g.inputs[step].text, room)
	} else {
		data.Code = g.overview(room)
	}
	var conversation []string
	for _, a := range q.Earlier[max(0, len(q.Earlier)-rememberedAnswers):] {
		conversation = append(conversation, "Question: "+a.Question, "Answer: "+a.Text)
	}
	data.Conversation = g.clip(q.Thread+"\n"+strings.Join(conversation, "\n"), g.window/12)
	data.Question = g.clip(q.Text, g.window/10)
	return data
}

// overview shows whole steps while they fit, and names the rest.
func (g *Guide) overview(room int) string {
	var shown, named []string
	left := room * 4 / 5
	for i, s := range g.Walkthrough().Steps {
		text := g.inputs[i].text
		if i == 0 {
			text = g.clip(text, left)
		}
		if size := g.config.Model.Count(text); size <= left {
			shown = append(shown, text)
			left -= size
		} else {
			named = append(named, s.Title)
		}
	}
	if len(named) > 0 {
		shown = append(shown, g.clip("Also changed, but not shown:\n"+strings.Join(named, "\n"), room/5))
	}
	return strings.Join(shown, "\n")
}

// lookUp lets the model read the repository, if there is one. It adds the results to data, and lists what was read.
func (g *Guide) lookUp(ctx context.Context, repo *repository, data *promptData, onLook func(string)) ([]string, error) {
	read := []string{}
	if repo.workspace == nil {
		return read, nil
	}
	var results []string
	tools := repo.tools()
	for i, tool := range tools {
		tools[i].Do = func(ctx context.Context, a agent.Action) (string, error) {
			lookup := describeLookup(a)
			read = append(read, lookup)
			if onLook != nil {
				onLook(lookup)
			}
			text, err := tool.Do(ctx, a)
			if result := lookup + "\n" + text; !slices.Contains(results, result) {
				results = append(results, result)
			}
			return text, err
		}
	}
	_, err := agent.Loop{
		Model: g.config.Model, Turns: maxLookups, System: prompt("look-system", *data),
		Task: prompt("ask", *data),
		Tools: append(tools, agent.Tool{
			Name: "answer", Help: "ends the looking, when you have seen enough.",
			Do: func(context.Context, agent.Action) (string, error) { return "", agent.ErrDone },
		}),
	}.Run(ctx)
	if err != nil && !errors.Is(err, agent.ErrStuck) {
		return nil, err
	}
	for _, result := range results {
		data.Lookups = append(data.Lookups, g.clip(result, g.window/4/len(results)))
	}
	return slices.Compact(read), nil
}

// describeLookup names an action that reads the repository, and returns "" for any other action.
func describeLookup(a agent.Action) string {
	switch a["action"] {
	case "read":
		return fmt.Sprintf("read %.200s", agent.CleanPath(a["path"]))
	case "search":
		return fmt.Sprintf("search %.80q", a["text"])
	case "history":
		return fmt.Sprintf("history of %.200s", agent.CleanPath(a["path"]))
	}
	return ""
}
