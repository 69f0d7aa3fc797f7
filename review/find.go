package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sotto/inference"
	"sotto/models"
	"sotto/review/internal/anchor"
)

const (
	tokensPerFinding  = 260
	linesPerFinding   = 10
	sampleTemperature = 0.7
	// maxRounds is the most lists that one pass asks a model for.
	maxRounds = 4
	// listedQuoteTokens is how much of its quote a finding keeps when it is listed for the next round.
	listedQuoteTokens = 16
)

var errMoreFindings = fmt.Errorf("the model was still finding defects after %d lists, so there may be more; "+
	"fix these and review again", maxRounds)

// A candidate is a finding on its way through the stages.
type candidate struct {
	models.Finding
	// place is zero if the finding could not be placed.
	place anchor.Place
	quote string
	// voter numbers the sample or the model that proposed it.
	voter int
}

func (cand *candidate) drop(reason models.Reason, detail string) {
	cand.Reason, cand.Detail = reason, detail
}

// find runs each pass with each voter, and returns what they proposed. If some
// calls fail, it returns what the others found beside the error.
func (c *chunkReview) find(ctx context.Context, shown shownChunk) ([]candidate, error) {
	voters := append(slices.Repeat([]Model{c.Model}, c.policy.Samples), c.Voters...)
	var found []candidate
	var errs []error
	answered := map[int]bool{} // A voter that failed has not voted against anything.
	for voter, model := range voters {
		var req inference.Request
		if voter > 0 && voter < c.policy.Samples {
			req.Seed, req.Temperature = voter, sampleTemperature
		}
		for _, pass := range c.policy.Passes {
			if pass == passRules && c.rules == "" && len(c.policy.Passes) > 1 {
				continue
			}
			proposed, err := c.list(ctx, model, shown, req, pass)
			errs = append(errs, err)
			if err == nil || len(proposed) > 0 {
				answered[voter] = true
			}
			for _, cand := range proposed {
				cand.voter = voter
				found = append(found, cand)
			}
			if errors.Is(err, inference.ErrOverflow) {
				vote(found, len(answered))
				return found, err
			}
		}
	}
	vote(found, len(answered))
	return found, cmp.Or(errs...)
}

// list runs one pass, and asks the model to go on for as long as it fills its list
// with new findings. A weak model fills any list that it is given, so the first two
// lists are short, and a longer one follows only if the judge believes some of the last.
func (c *chunkReview) list(
	ctx context.Context, model Model, shown shownChunk, req inference.Request, pass string,
) ([]candidate, error) {
	size := 2 + changedLineCount(shown.chunk)/linesPerFinding
	var found []candidate
	for round := range maxRounds {
		listed := c.listed(found)
		req.Prompt = listed + promptText("find", map[string]any{"Pass": pass, "More": round > 0})
		req.MaxTokens = c.budget.answer
		if listed != "" {
			req.MaxTokens -= c.counter.Count(listed)
		}
		most := max(1, min(size, req.MaxTokens/tokensPerFinding))
		req.Schema = findingsSchema(shown.chunk, c.policy, most)

		proposed, err := c.propose(ctx, model, shown, req)
		full, known := len(proposed) >= most, len(found)
		found = append(found, withoutRepeats(proposed, found)...)
		if err != nil || !full {
			return found, err
		}
		if round > 0 {
			if believed, err := c.anyProbable(ctx, shown, found[known:]); !believed {
				return found, err
			}
			size = 2 * most
		}
	}
	return found, errMoreFindings
}

// listed returns the text that tells the finder what it has found so far. It has
// no line numbers, so that the cached answer stays valid if the code moves.
func (c *chunkReview) listed(found []candidate) string {
	if len(found) == 0 {
		return ""
	}
	lines := make([]string, len(found))
	for i, cand := range found {
		lines[i] = quoted(
			oneLine(cand.Title) + ": " + fit(c.counter, oneLine(cmp.Or(cand.Code, cand.quote)), listedQuoteTokens),
		)
	}
	return promptText("listed", joinNonEmpty(fitAll(c.counter, lines, c.budget.answer/2), "\n"))
}

// withoutRepeats removes the candidates that an earlier round has already given for the same lines.
func withoutRepeats(proposed, earlier []candidate) []candidate {
	return slices.DeleteFunc(proposed, func(cand candidate) bool {
		return slices.ContainsFunc(earlier, func(e candidate) bool {
			together := distance(cand.Finding, e.Finding) == 0 || !placed(cand.Finding) && !placed(e.Finding)
			return together && cand.Reason == e.Reason && cand.Severity == e.Severity && sameClaim(cand.Finding, e.Finding)
		})
	})
}

// anyProbable judges candidates until one is probably true.
func (c *chunkReview) anyProbable(ctx context.Context, shown shownChunk, found []candidate) (bool, error) {
	for i := range found {
		if cand := &found[i]; cand.Reason == "" {
			if err := c.judge(ctx, shown, cand); err != nil {
				return false, err
			}
			if cand.Scores.Judge*topGrade >= leastProbable {
				return true, nil
			}
		}
	}
	return false, nil
}
