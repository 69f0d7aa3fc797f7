package review

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"sotto/chunker"
	"sotto/inference"
	"sotto/models"
)

// maxHalvings is how often a chunk that overflows is split.
const maxHalvings = 2

// An outcome is what came of one chunk.
type outcome struct {
	// findings has a Reason on those that were dropped on the way.
	findings []models.Finding
	// read is true if the model got through any of the chunk.
	read bool
	// examined is true if any of it went to the finder, and unscreened if it
	// went there without passing the screen.
	examined, unscreened bool
	// screen is the highest score from the screen.
	screen float64
	// screenedLines counts the changed lines whose review the screen ended.
	screenedLines int
	// err is why it did not get through all of it.
	err error
}

func (o *outcome) add(other outcome) {
	o.findings = append(o.findings, other.findings...)
	o.read = o.read || other.read
	o.examined = o.examined || other.examined
	o.unscreened = o.unscreened || other.unscreened
	o.screen = max(o.screen, other.screen)
	o.screenedLines += other.screenedLines
	o.err = cmp.Or(o.err, other.err)
}

// review takes a chunk through the screen, the finder and the judge.
func (w *worker) review(ctx context.Context, chunk chunker.Chunk) outcome {
	if err := ctx.Err(); err != nil {
		return outcome{err: err}
	}
	score, clean, err := w.screen(ctx, chunk)
	result := outcome{read: clean, err: err}
	if clean {
		result.screenedLines = changedLineCount(chunk)
	} else if err == nil {
		result = w.examine(ctx, chunk, score, maxHalvings)
	}
	if score != nil {
		result.screen = *score
	}
	return result
}

func (w *worker) examine(ctx context.Context, chunk chunker.Chunk, screen *float64, halvings int) outcome {
	s := scene{chunk: chunk, context: w.contextLayer(ctx, chunk, w.policy.Context)}
	found, err := w.find(ctx, s)
	if errors.Is(err, inference.ErrOverflow) && halvings > 0 {
		if a, b, ok := chunk.Halve(); ok {
			result := w.examine(ctx, a, screen, halvings-1)
			if len(b.Hunks) > 0 {
				result.add(w.examine(ctx, b, screen, halvings-1))
			}
			return result
		}
	}
	result := outcome{read: err == nil || len(found) > 0, examined: true, unscreened: screen == nil, err: err}
	for i := range found {
		if c := &found[i]; c.Reason == "" {
			if err := w.judge(ctx, s, c); err != nil {
				c.drop(models.ReasonUnjudged, "the judge gave no answer")
				result.add(outcome{err: err})
			}
		}
	}
	// A calibration may weigh the screen's score, so a chunk with findings can need one after all.
	if screen == nil && slices.ContainsFunc(found, w.needsScreenScore) {
		screen, err = w.suspicion(ctx, chunk)
		result.add(outcome{err: err})
	}
	for _, c := range found {
		if c.Scores != nil {
			c.Scores.Screen = screen
			c.Confidence = w.confidence(*c.Scores)
		}
		result.findings = append(result.findings, c.Finding)
	}
	return result
}
