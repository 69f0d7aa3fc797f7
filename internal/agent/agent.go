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
	// Code, if set, asks for the argument "code" in a call of its own. Inside JSON, a
	// small model ends the string at the code's first quote.
	Code string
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
	// Next, if set, says where the work stands. It ends each prompt, where a small model heeds it.
	Next func() string
	// Told, if set, hears of each turn.
	Told func(Turn)
}

// A rut is what a model has done since anything last changed.
type rut struct {
	actions []string
	// worn names the tools with which it has repeated itself. They are not offered.
	worn []string
	// stuck is true if its last answer got nowhere.
	stuck bool
}

// Run returns the transcript, beside an error too.
func (l Loop) Run(ctx context.Context) ([]Turn, error) {
	// An action older than lately may have been cut from the prompt, so it can be asked for again.
	const mostRepeats, lately = 3, 3
	turns, repeats := []Turn{}, 0
	var r rut
	for len(turns) < min(l.Turns, MaxTurns) {
		action, err := l.next(ctx, turns, r)
		turn, over, tool := Turn{Action: action}, false, l.tool(action["action"])
		switch key := l.spell(action); {
		case IsUnusable(err):
			turn, r.stuck = Turn{Action{}, "That answer was too long, or was not one of the actions. Make a smaller one."}, true
		case err != nil:
			return turns, err
		case slices.Contains(r.actions[max(0, len(r.actions)-lately):], key):
			turn.Result, r.stuck = "You have done just that already, and nothing has changed since. Do something else.", true
			if !tool.Changes {
				r.worn = append(r.worn, tool.Name)
			}
		default:
			if tool.Changes {
				r = rut{}
			}
			r.actions, r.stuck = append(r.actions, key), false
			if turn.Result, over, err = tool.Do(ctx, action); err != nil {
				return turns, err
			}
		}
		if turns = append(turns, turn); l.Told != nil {
			l.Told(turn)
		}
		if r.stuck {
			repeats++
		}
		if over {
			return turns, nil
		} else if repeats > mostRepeats || len(r.worn) == len(l.Tools) {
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

func (l Loop) next(ctx context.Context, turns []Turn, r rut) (Action, error) {
	const shakeUp = 0.7
	window := l.Model.Info().Window
	offered := slices.DeleteFunc(slices.Clone(l.Tools), func(t Tool) bool { return slices.Contains(r.worn, t.Name) })
	req := inference.Request{System: l.system(), Schema: schema(offered), MaxTokens: min(window/5, 2000)}
	if r.stuck {
		req.Temperature, req.Seed = shakeUp, len(turns)
	}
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
	if ask := l.tool(action["action"]).Code; ask != "" {
		req.Schema, req.Prompt = nil, req.Prompt+"\n"+l.spell(action)+"\n\n"+ask+
			" Answer with one block of code between lines of ```, and no JSON."
		answer, err = l.Model.Ask(ctx, req)
		action["code"] = unfenced(answer.Text)
	}
	return action, err
}

var fenced = regexp.MustCompile("(?ms)^```[^\n]*\n(.*?)^```\\s*$")

func unfenced(text string) string {
	if block := fenced.FindStringSubmatch(text); block != nil {
		return block[1]
	}
	return text
}

// spell writes an action with its keys in the order of the schema.
func (l Loop) spell(a Action) string {
	parts := []string{`"action":` + quote(a["action"])}
	for _, f := range l.tool(a["action"]).Fields {
		parts = append(parts, quote(f.Name)+":"+quote(a[f.Name]))
	}
	line := "{" + strings.Join(parts, ",") + "}"
	if a["code"] != "" {
		line += "\n```\n" + strings.TrimRight(a["code"], "\n") + "\n```"
	}
	return line
}

func quote(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSpace(b.String())
}
