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
func (c *chunkReview) screens() bool {
	return c.policy.Screen && c.policy.MinConfidence > 0 && c.calibration != nil
}

// screen asks whether a short chunk may have a defect, provided that the answer could end the
// chunk's review. The score is nil if it did not ask.
func (c *chunkReview) screen(ctx context.Context, chunk chunker.Chunk) (score *float64, clean bool, err error) {
	if !c.screens() || !c.calibration.Clean(0) || changedLineCount(chunk) > maxScreenedLines {
		return nil, false, nil
	}
	score, err = c.screenScore(ctx, chunk)
	if score == nil {
		return nil, false, err
	}
	return score, c.calibration.Clean(*score), nil
}

// needsScreenScore reports whether the screen's score could change a candidate's confidence.
func (c *chunkReview) needsScreenScore(cand candidate) bool {
	if !c.screens() || cand.Scores == nil {
		return false
	}
	without, with := *cand.Scores, *cand.Scores
	without.Screen, with.Screen = nil, new(1.0)
	return c.calibration.Confidence(without) != c.calibration.Confidence(with)
}

func changedLineCount(chunk chunker.Chunk) int { return models.File{Hunks: chunk.Hunks}.ChangedLines() }

// screenScore returns the probability of a yes to the screen's question, or nil
// if the model could not answer it.
func (c *chunkReview) screenScore(ctx context.Context, chunk chunker.Chunk) (*float64, error) {
	// These can show a defect that the chunk alone does not.
	decisive := slices.DeleteFunc(slices.Clone(c.policy.Context), func(how models.Relation) bool {
		return how != models.RelationCallers && how != models.RelationADRs
	})
	shown := shownChunk{
		chunk:     chunk.Narrow(screenContext),
		context:   c.contextSection(ctx, chunk, decisive),
		forScreen: true,
	}
	sought := struct{ Rules, Tidiness bool }{
		Rules:    c.rules != "",
		Tidiness: slices.Contains(c.policy.Categories, "smell") || slices.Contains(c.policy.Categories, "style"),
	}
	model := c.Model
	if c.ScreenModel != nil {
		model = c.ScreenModel
	}
	req, key := c.request(model, shown, inference.Request{
		Prompt:    promptText("screen", sought),
		Schema:    json.RawMessage(`{"type":"boolean"}`),
		Choices:   []string{"true", "false"},
		MaxTokens: verdictTokens,
	})
	a, err := c.ask(ctx, model, req, key)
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
