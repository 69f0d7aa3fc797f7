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
	"slices"
	"strings"

	"sotto/inference"
	"sotto/review"
)

// MaxTurns is the most that any loop takes.
const MaxTurns = 15

// ErrStuck is wrapped by the ways in which a model fails to finish.
var ErrStuck = errors.New("the model did not finish")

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
	// Changes is true if it can alter what other actions return.
	Changes bool
	// Do returns what the model is told, and whether the loop is over. An error
	// ends the loop too, so a mistake of the model's belongs in the text.
	Do func(ctx context.Context, a Action) (text string, over bool, err error)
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
	// Told, if set, hears of each turn.
	Told func(Turn)
}

// Run returns the transcript, beside an error too.
func (l Loop) Run(ctx context.Context) ([]Turn, error) {
	// An action older than lately may have been cut from the prompt, so it can be asked for again.
	const mostRepeats, lately = 2, 3
	turns, repeats := []Turn{}, 0
	var sinceChange []string
	for len(turns) < min(l.Turns, MaxTurns) {
		action, err := l.next(ctx, turns)
		turn, over := Turn{Action: action}, false
		switch key := l.spell(action); {
		case errors.Is(err, inference.ErrBadAnswer), errors.Is(err, inference.ErrOverflow):
			turn, repeats = Turn{Action{}, "That answer was too long, or was not one of the actions. Make a smaller one."}, repeats+1
		case err != nil:
			return turns, err
		case slices.Contains(sinceChange[max(0, len(sinceChange)-lately):], key):
			turn.Result, repeats = "You have done just that already, and nothing has changed since. Do something else.", repeats+1
		default:
			tool := l.tool(action["action"])
			if tool.Changes {
				sinceChange = nil
			}
			sinceChange = append(sinceChange, key)
			if turn.Result, over, err = tool.Do(ctx, action); err != nil {
				return turns, err
			}
		}
		if turns = append(turns, turn); l.Told != nil {
			l.Told(turn)
		}
		if over {
			return turns, nil
		} else if repeats > mostRepeats {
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

func (l Loop) next(ctx context.Context, turns []Turn) (Action, error) {
	window := l.Model.Info().Window
	req := inference.Request{System: l.system(), Schema: l.schema(), MaxTokens: min(window/5, 2000)}
	req.Prompt = l.prompt(turns, window-req.MaxTokens-l.Model.Count(req.System)-frameTokens)
	req.Affinity = l.Task
	answer, err := l.Model.Ask(ctx, req)
	if err != nil {
		return nil, err
	}
	var action Action
	if json.Unmarshal([]byte(answer.Text), &action) != nil || l.tool(action["action"]).Do == nil {
		return nil, inference.ErrBadAnswer
	}
	return action, nil
}

// spell writes an action with its keys in the order of the schema.
func (l Loop) spell(a Action) string {
	parts := []string{`"action":` + quote(a["action"])}
	for _, f := range l.tool(a["action"]).Fields {
		parts = append(parts, quote(f.Name)+":"+quote(a[f.Name]))
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func quote(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSpace(b.String())
}
