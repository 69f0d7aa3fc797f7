package review

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"sotto/chunker"
	"sotto/inference"
	"sotto/models"
)

const (
	// maxScreenedLines is the most changed lines that one token may vouch for.
	// In a longer chunk a bad line could hide, so it goes straight to the finder.
	maxScreenedLines = 30
	// screenContext is the lines shown on either side of a change.
	screenContext = 5
	// clearNo is the score under which an uncalibrated screen lets a chunk go.
	clearNo = 0.1
	// verdictTokens is room for a one-token answer and white space around it.
	verdictTokens = 8
)

// screen asks whether a chunk may have a defect. The score is nil if it did not ask.
func (w *worker) screen(ctx context.Context, chunk chunker.Chunk) (score *float64, clean bool, err error) {
	if !w.policy.Screen || w.policy.MinConfidence == 0 || (models.File{Hunks: chunk.Hunks}).ChangedLines() > maxScreenedLines {
		return nil, false, nil
	}
	// These can show a defect that the chunk alone does not.
	decisive := slices.DeleteFunc(slices.Clone(w.policy.Context), func(how models.Relation) bool {
		return how != models.Callers && how != models.ADRs
	})
	model := w.Model
	if w.ScreenModel != nil {
		model = w.ScreenModel
	}
	a, err := w.ask(ctx, model, scene{chunk.Narrow(screenContext), w.contextLayer(ctx, chunk, decisive)}, inference.Request{
		Prompt:    w.prompts.text("screen", nil),
		Schema:    json.RawMessage(`{"type":"boolean"}`),
		Choices:   []string{"true", "false"},
		MaxTokens: verdictTokens,
	})
	if errors.Is(err, inference.ErrBadAnswer) || errors.Is(err, inference.ErrOverflow) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	yes := a.Probabilities["true"]
	if a.Probabilities == nil && a.Text != "false" {
		yes = 1
	}
	if w.Calibration != nil {
		return &yes, w.Calibration.Clean(yes), nil
	}
	return &yes, yes < clearNo, nil
}
