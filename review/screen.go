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
	// The most changed lines that one token may vouch for, without a calibration
	// and with one. In a longer chunk a bad line could hide, so it goes straight
	// to the finder.
	screenedLines, screenedLinesCalibrated = 6, 30
	// screenContext is the lines shown on either side of a change.
	screenContext = 3
	// clearNo is the score under which an uncalibrated screen lets a chunk go.
	clearNo = 0.1
	// verdictTokens is room for a one-token answer and white space around it.
	verdictTokens = 8
)

func (w *worker) screens() bool { return w.policy.Screen && w.policy.MinConfidence > 0 }

// screen asks whether a short chunk may have a defect. The score is nil if it did not ask.
func (w *worker) screen(ctx context.Context, chunk chunker.Chunk) (score *float64, clean bool, err error) {
	most := screenedLines
	if w.Calibration != nil {
		most = screenedLinesCalibrated
	}
	if !w.screens() || (models.File{Hunks: chunk.Hunks}).ChangedLines() > most {
		return nil, false, nil
	}
	score, err = w.suspicion(ctx, chunk)
	switch {
	case score == nil:
		return nil, false, err
	case w.Calibration != nil:
		return score, w.Calibration.Clean(*score), nil
	default:
		return score, *score < clearNo, nil
	}
}

// suspicion returns the probability of a yes to the screen's question, or nil
// if the model could not answer it.
func (w *worker) suspicion(ctx context.Context, chunk chunker.Chunk) (*float64, error) {
	// These can show a defect that the chunk alone does not.
	decisive := slices.DeleteFunc(slices.Clone(w.policy.Context), func(how models.Relation) bool {
		return how != models.RelationCallers && how != models.RelationADRs
	})
	s := scene{chunk: chunk.Narrow(screenContext), context: w.contextLayer(ctx, chunk, decisive), glance: true}
	sought := struct{ Rules, Tidiness bool }{
		Rules:    w.rules != "",
		Tidiness: slices.Contains(w.policy.Categories, "smell") || slices.Contains(w.policy.Categories, "style"),
	}
	model := w.Model
	if w.ScreenModel != nil {
		model = w.ScreenModel
	}
	a, err := w.ask(ctx, model, s, inference.Request{
		Prompt:    w.prompts.text("screen", sought),
		Schema:    json.RawMessage(`{"type":"boolean"}`),
		Choices:   []string{"true", "false"},
		MaxTokens: verdictTokens,
	})
	if errors.Is(err, inference.ErrBadAnswer) || errors.Is(err, inference.ErrOverflow) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	yes := a.Probabilities["true"]
	if a.Probabilities == nil && a.Text != "false" {
		yes = 1
	}
	return &yes, nil
}
