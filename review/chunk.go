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

// A chunkReview takes one chunk through the stages.
type chunkReview struct {
	*fileReview
	caller
	// affinity keeps the chunk's calls on the server that has cached the start of their prompts.
	affinity string
}

func (f *fileReview) newChunkReview(chunk chunker.Chunk) *chunkReview {
	return &chunkReview{
		fileReview: f,
		caller:     caller{cache: f.Cache, repository: f.in.Repository},
		affinity:   digest(chunk.Path + chunk.Text()),
	}
}

// A chunkResult is the result of reviewing one chunk, or the sum of several.
type chunkResult struct {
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

func (r *chunkResult) add(others ...chunkResult) {
	for _, other := range others {
		r.findings = append(r.findings, other.findings...)
		r.read = r.read || other.read
		r.examined = r.examined || other.examined
		r.unscreened = r.unscreened || other.unscreened
		r.screen = max(r.screen, other.screen)
		r.screenedLines += other.screenedLines
		r.err = cmp.Or(r.err, other.err)
	}
}

// review takes a chunk through the screen, the finder and the judge.
func (c *chunkReview) review(ctx context.Context, chunk chunker.Chunk) chunkResult {
	if err := ctx.Err(); err != nil {
		return chunkResult{err: err}
	}
	score, clean, err := c.screen(ctx, chunk)
	result := chunkResult{read: clean, err: err}
	if clean {
		result.screenedLines = changedLineCount(chunk)
	} else if err == nil {
		result = c.examine(ctx, chunk, score, maxHalvings)
	}
	if score != nil {
		result.screen = *score
	}
	return result
}

// examine runs the finder and the judge. If the chunk is too long for the model, it examines each half instead.
func (c *chunkReview) examine(ctx context.Context, chunk chunker.Chunk, screen *float64, halvings int) chunkResult {
	shown := shownChunk{chunk: chunk, context: c.contextSection(ctx, chunk, c.policy.Context)}
	found, err := c.find(ctx, shown)
	if errors.Is(err, inference.ErrOverflow) && halvings > 0 {
		if a, b, ok := chunk.Halve(); ok {
			result := c.examine(ctx, a, screen, halvings-1)
			if len(b.Hunks) > 0 {
				result.add(c.examine(ctx, b, screen, halvings-1))
			}
			return result
		}
	}
	result := chunkResult{read: err == nil || len(found) > 0, examined: true, unscreened: screen == nil, err: err}
	for i := range found {
		if cand := &found[i]; cand.Reason == "" {
			if err := c.judge(ctx, shown, cand); err != nil {
				cand.drop(models.ReasonUnjudged, "the judge gave no answer")
				result.add(chunkResult{err: err})
			}
		}
	}
	// A calibration may weigh the screen's score, so a chunk with findings can need one after all.
	if screen == nil && slices.ContainsFunc(found, c.needsScreenScore) {
		screen, err = c.screenScore(ctx, chunk)
		result.add(chunkResult{err: err})
	}
	for _, cand := range found {
		if cand.Scores != nil {
			cand.Scores.Screen = screen
			cand.Confidence = c.confidence(*cand.Scores)
		}
		if !c.takesSuggestions {
			cand.Suggestion = ""
		}
		result.findings = append(result.findings, cand.Finding)
	}
	return result
}
