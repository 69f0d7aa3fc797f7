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
	// maxScreenedLines is the most changed lines that the screen may clear at once. In a longer
	// chunk a bad line could hide, so it goes straight to the finder.
	maxScreenedLines = 30
	// screenContext is the lines shown on either side of a change.
	screenContext = 3
	// verdictTokens is room for a one-token answer and white space around it.
	verdictTokens = 8
)

// screens reports whether the screen may be asked. Its raw score means something different for every
// model, so only a calibration can make use of it.
func (w *worker) screens() bool {
	return w.policy.Screen && w.policy.MinConfidence > 0 && w.calibration != nil
}

// screen asks whether a short chunk may have a defect, provided that the answer could end the
// chunk's review. The score is nil if it did not ask.
func (w *worker) screen(ctx context.Context, chunk chunker.Chunk) (score *float64, clean bool, err error) {
	if !w.screens() || !w.calibration.Clean(0) || changedLineCount(chunk) > maxScreenedLines {
		return nil, false, nil
	}
	if score, err = w.suspicion(ctx, chunk); score == nil {
		return nil, false, err
	}
	return score, w.calibration.Clean(*score), nil
}

// needsScreenScore reports whether the screen's score could change a candidate's confidence.
func (w *worker) needsScreenScore(c candidate) bool {
	if !w.screens() || c.Scores == nil {
		return false
	}
	without, with := *c.Scores, *c.Scores
	without.Screen, with.Screen = nil, new(1.0)
	return w.calibration.Confidence(without) != w.calibration.Confidence(with)
}

func changedLineCount(chunk chunker.Chunk) int { return models.File{Hunks: chunk.Hunks}.ChangedLines() }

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
