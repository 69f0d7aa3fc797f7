package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"sotto/inference"
	"sotto/review/internal/proposal"
)

// The second try at a list differs from the first by these.
const (
	retryTemperature = 0.3
	retrySeedStep    = 500_009
)

// A lister is a model whose answers are lists of findings. It takes an answer
// that only resembles the schema, and gives it as a JSON list of proposals.
type lister struct{ Model }

// Ask tries once more if any of the answer cannot be understood. If that does
// not make up for it, the text holds what was understood, beside ErrBadAnswer.
func (m lister) Ask(ctx context.Context, req inference.Request) (inference.Answer, error) {
	req.Lenient = true
	first, err := m.Model.Ask(ctx, req)
	if err != nil {
		return inference.Answer{Usage: first.Usage}, err
	}
	found, err := proposal.Parse(first.Text)
	usage := first.Usage
	if err != nil {
		req.Seed, req.Temperature = req.Seed+retrySeedStep, max(req.Temperature, retryTemperature)
		second, askErr := m.Model.Ask(ctx, req)
		usage.Calls += second.Usage.Calls
		usage.PromptTokens += second.Usage.PromptTokens
		usage.OutputTokens += second.Usage.OutputTokens
		usage.Duration += second.Usage.Duration

		again, againErr := proposal.Parse(second.Text)
		// A list that is no longer than what was understood of the first leaves out the entry in question.
		if askErr == nil && againErr == nil && (errors.Is(err, proposal.ErrNoList) || len(again) > len(found)) {
			err = nil
		} else {
			err = cmp.Or(askErr, fmt.Errorf("%w: %w; a larger model may do better", inference.ErrBadAnswer, err))
		}
		known := func(p proposal.Proposal) bool { return slices.Contains(found, p) }
		found = append(found, slices.DeleteFunc(again, known)...)
	}
	text, _ := json.Marshal(found) // Strings and numbers always marshal.
	return inference.Answer{Text: string(text), Usage: usage}, err
}
