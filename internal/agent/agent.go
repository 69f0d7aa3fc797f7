// Package agent lets a model use tools on a repository, one action a turn.
//
// An action is an answer under a schema, so a model needs no support for tool
// calls. What counts as finished is decided by the caller, never by the model.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sotto/inference"
	"sotto/review"
)

// MaxTurns is the most that any loop takes.
const MaxTurns = 15

// ErrStuck is wrapped by the ways in which a model fails to finish.
var ErrStuck = errors.New("the model did not finish")

// ErrDone is returned by a tool to end the loop normally.
var ErrDone = errors.New("done")

// IsUnusable reports whether the model answered, but with nothing that can be used. Waiting will not help.
func IsUnusable(err error) bool {
	return errors.Is(err, inference.ErrBadAnswer) || errors.Is(err, inference.ErrOverflow)
}

// An Action is a tool's name under "action", and its arguments.
type Action map[string]string

// A Field is an argument of a tool. All are text, and all are required.
type Field struct {
	Name string
	// OneOf, if set, lists the values that it may have.
	OneOf []string
}

// A Tool is something that the model may do.
type Tool struct {
	Name, Help string
	Fields     []Field
	// CodePrompt, if set, asks for the argument "code" in a separate call, as a code block.
	// Inside JSON, a small model would end the string at the code's first quote.
	CodePrompt string
	// Mutates is true if the tool can alter what other actions return.
	Mutates bool
	// Do returns what the model is told. Any error ends the loop, so a mistake of the model's belongs in the text.
	Do func(ctx context.Context, a Action) (string, error)
}

// A Turn is an action and what came of it.
type Turn struct {
	Action Action `json:"action"`
	Result string `json:"result"`
}

// A Loop is one conversation.
type Loop struct {
	Model review.Model
	// System says who the model is. The list of tools is added to it.
	System string
	Task   string
	Tools  []Tool
	Turns  int
	// Hint, if set, suggests the next step. It ends each prompt, where a small model pays most attention.
	Hint func() string
	// OnTurn, if set, is called after each turn.
	OnTurn func(Turn)
}

// A repeatDetector holds what the model has done since the last action that changed anything.
type repeatDetector struct {
	actions []string
	// withheld names the tools with which the model has repeated itself. They are no longer offered.
	withheld []string
}

// isRepeat reports whether the model has just taken the same action, and records it.
func (d *repeatDetector) isRepeat(tool Tool, action string) bool {
	const recent = 3 // An older action may have been cut from the prompt, so it can be asked for again.
	if slices.Contains(d.actions[max(0, len(d.actions)-recent):], action) {
		if !tool.Mutates {
			d.withheld = append(d.withheld, tool.Name)
		}
		return true
	}
	if tool.Mutates {
		*d = repeatDetector{}
	}
	d.actions = append(d.actions, action)
	return false
}

// Run asks the model for actions until a tool returns ErrDone. It returns the transcript even with an error.
func (l Loop) Run(ctx context.Context) ([]Turn, error) {
	const maxWasted = 3
	var repeats repeatDetector
	turns, wasted, stuck := []Turn{}, 0, false
	for len(turns) < min(l.Turns, MaxTurns) {
		action, err := l.nextAction(ctx, turns, repeats.withheld, stuck)
		tool := l.tool(action["action"])
		turn := Turn{Action: action}
		stuck = true
		switch {
		case IsUnusable(err):
			turn = Turn{Action{}, "That answer was too long, or was not one of the actions. Make a smaller one."}
		case err != nil:
			return turns, err
		case repeats.isRepeat(tool, l.format(action)):
			turn.Result = "You have done just that already, and nothing has changed since. Do something else."
		default:
			stuck = false
			if turn.Result, err = tool.Do(ctx, action); err != nil && !errors.Is(err, ErrDone) {
				return turns, err
			}
		}
		turns = append(turns, turn)
		if l.OnTurn != nil {
			l.OnTurn(turn)
		}
		if errors.Is(err, ErrDone) {
			return turns, nil
		} else if stuck {
			wasted++
		}
		if wasted > maxWasted || len(repeats.withheld) == len(l.Tools) {
			return turns, fmt.Errorf("%w: it kept repeating itself, or giving answers that could not be used", ErrStuck)
		}
	}
	return turns, fmt.Errorf("%w within %d turns", ErrStuck, len(turns))
}

func (l Loop) tool(name string) Tool {
	for _, tool := range l.Tools {
		if tool.Name == name {
			return tool
		}
	}
	return Tool{}
}

// nextAction asks the model for one action. If the last turn was wasted, it samples to get a different answer.
func (l Loop) nextAction(ctx context.Context, turns []Turn, withheld []string, stuck bool) (Action, error) {
	window := l.Model.Info().Window
	offered := slices.DeleteFunc(slices.Clone(l.Tools), func(t Tool) bool { return slices.Contains(withheld, t.Name) })
	req := inference.Request{System: l.system(), Schema: schema(offered), MaxTokens: min(window/5, 2000), Affinity: l.Task}
	req.Prompt = l.prompt(turns, window-req.MaxTokens-l.Model.Count(req.System)-overheadTokens)
	if stuck {
		req.Temperature, req.Seed = 0.7, len(turns)
	}
	answer, err := l.Model.Ask(ctx, req)
	if err != nil {
		return nil, err
	}
	var action Action
	if json.Unmarshal([]byte(answer.Text), &action) != nil || l.tool(action["action"]).Do == nil {
		return nil, inference.ErrBadAnswer
	}
	if codePrompt := l.tool(action["action"]).CodePrompt; codePrompt != "" {
		req.Schema = nil
		req.Prompt += "\n" + l.format(action) + "\n\n" + codePrompt +
			" Answer with one block of code between lines of ```, and no JSON."
		answer, err = l.Model.Ask(ctx, req)
		action["code"] = firstCodeBlock(answer.Text)
	}
	return action, err
}

var fenced = regexp.MustCompile("(?ms)^```[^\n]*\n(.*?)^```\\s*$")

// firstCodeBlock returns the whole text if it has no code block.
func firstCodeBlock(text string) string {
	if block := fenced.FindStringSubmatch(text); block != nil {
		return block[1]
	}
	return text
}

// format writes an action with its keys in the order of the schema.
func (l Loop) format(a Action) string {
	parts := []string{`"action":` + jsonString(a["action"])}
	for _, f := range l.tool(a["action"]).Fields {
		parts = append(parts, jsonString(f.Name)+":"+jsonString(a[f.Name]))
	}
	line := "{" + strings.Join(parts, ",") + "}"
	if a["code"] != "" {
		line += "\n```\n" + strings.TrimRight(a["code"], "\n") + "\n```"
	}
	return line
}

func jsonString(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSpace(b.String())
}
