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
)

const (
	// MaxQuestionLength is in characters.
	MaxQuestionLength = 2000
	mostLooks         = 4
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
	const mostAnswerTokens = 700
	if err := CheckQuestion(q.Text); err != nil {
		return Answer{}, err
	} else if q.Step < -1 || q.Step >= len(g.stops) {
		return Answer{}, fmt.Errorf("%w: there is no step %d", ErrQuestion, q.Step+1)
	}
	repo, err := g.open(ctx)
	if err != nil {
		return Answer{}, fmt.Errorf("open the repository: %w", err)
	}
	view, read := g.setting(ctx, repo, q), []string{}
	if repo.bench != nil {
		if read, err = g.look(ctx, repo, &view, q.OnLook); err != nil {
			return Answer{}, err
		}
	}

	var settled, shown string
	show := func(text string) {
		if q.OnText != nil && text != shown {
			shown = text
			q.OnText(text)
		}
	}
	reply, err := g.config.Model.Ask(ctx, inference.Request{
		System: g.prompts.text("ask-system", view), Prompt: g.prompts.text("answer", view),
		MaxTokens: min(g.window/6, mostAnswerTokens),
		Stream: func(text string) {
			if now := withoutLastWord(text); now != settled {
				settled = now
				show(repo.check(ctx, settled).Text)
			}
		},
	})
	cutOff := errors.Is(err, inference.ErrOverflow) && strings.TrimSpace(settled) != ""
	if cutOff {
		reply.Text, err = strings.TrimSpace(settled)+" …", nil
	}
	answer := repo.check(ctx, reply.Text)
	if err = errors.Join(err, ctx.Err()); err == nil && answer.Text == "" {
		err = fmt.Errorf("%w: nothing is left of it that can be shown", inference.ErrBadAnswer)
	}
	if err != nil {
		return Answer{}, err
	}
	show(answer.Text)
	answer.Schema, answer.Kind, answer.Question, answer.Read, answer.Complete = 1, "answer", q.Text, read, !cutOff
	return answer, nil
}

// setting is all that the model is told before it looks. It takes under half of the window.
func (g *Guide) setting(ctx context.Context, repo *repository, q Question) scene {
	const linesAround, mostCodeTokens = 8, 3000
	view, room := g.scene(), min(g.window/5, mostCodeTokens)
	step := q.Step
	if at := repo.locate(ctx, q.At, q.Commit); at.Line > 0 {
		code, _ := repo.page(ctx, at.Path, at.Line-linesAround, at.EndLine-at.Line+2*linesAround+1)
		view.Related = g.clip(fmt.Sprintf("%s:%d\n%s", at.Path, at.Line, code), room/3)
		step, room = stepAt(g.Walkthrough().Steps, at.Path, at.Line, at.EndLine), room-room/3
	} else if at.Path != "" {
		view.Related = g.clip(at.Path+", at lines that are no longer known", room/3)
	}
	if step >= 0 {
		view.Code = g.clip(g.stops[step].text, room)
	} else {
		view.Code = g.overview(room)
	}
	var talk []string
	for _, a := range q.Earlier[max(0, len(q.Earlier)-rememberedAnswers):] {
		talk = append(talk, "Question: "+a.Question, "Answer: "+a.Text)
	}
	view.Talk = g.clip(q.Thread+"\n"+strings.Join(talk, "\n"), g.window/12)
	view.Question = g.clip(q.Text, g.window/10)
	return view
}

// overview shows whole steps while they fit, and names the rest.
func (g *Guide) overview(room int) string {
	var shown, named []string
	left := room * 4 / 5
	for i, s := range g.Walkthrough().Steps {
		text := g.stops[i].text
		if i == 0 {
			text = g.clip(text, left)
		}
		if size := g.config.Model.Count(text); size <= left {
			shown, left = append(shown, text), left-size
		} else {
			named = append(named, s.Title)
		}
	}
	if len(named) > 0 {
		shown = append(shown, g.clip("Also changed, but not shown:\n"+strings.Join(named, "\n"), room/5))
	}
	return strings.Join(shown, "\n")
}

// look adds to a scene what the model chose to see, and returns a list of it.
func (g *Guide) look(ctx context.Context, repo *repository, view *scene, looking func(string)) ([]string, error) {
	read := []string{}
	var results []string
	tools := repo.tools()
	for i, tool := range tools {
		tools[i].Do = func(ctx context.Context, a agent.Action) (string, bool, error) {
			if looking != nil {
				looking(describe(a))
			}
			text, _, err := tool.Do(ctx, a)
			if read = append(read, describe(a)); !slices.Contains(results, describe(a)+"\n"+text) {
				results = append(results, describe(a)+"\n"+text)
			}
			return text, false, err
		}
	}
	_, err := agent.Loop{
		Model: g.config.Model, Turns: mostLooks, System: g.prompts.text("look-system", *view),
		Task: g.prompts.text("ask", *view),
		Tools: append(tools, agent.Tool{
			Name: "answer", Help: "ends the looking, when you have seen enough.",
			Do: func(context.Context, agent.Action) (string, bool, error) { return "", true, nil },
		}),
	}.Run(ctx)
	if err != nil && !errors.Is(err, agent.ErrStuck) {
		return nil, err
	}
	for _, result := range results {
		view.Looks = append(view.Looks, g.clip(result, g.window/4/len(results)))
	}
	return slices.Compact(read), nil
}

// describe names a look, and returns "" for any other action.
func describe(a agent.Action) string {
	switch a["action"] {
	case "read":
		return fmt.Sprintf("read %.200s", agent.Clean(a["path"]))
	case "search":
		return fmt.Sprintf("search %.80q", a["text"])
	case "history":
		return fmt.Sprintf("history of %.200s", agent.Clean(a["path"]))
	}
	return ""
}
