package review

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sotto/inference"
	"sotto/models"
	"sotto/review/internal/anchor"
	"sotto/review/internal/proposal"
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

func (c *candidate) drop(reason models.Reason, detail string) {
	c.Reason, c.Detail = reason, detail
}

// find runs each pass with each voter, and returns what they proposed. If some
// calls fail, it returns what the others found beside the error.
func (w *worker) find(ctx context.Context, s scene) ([]candidate, error) {
	var req inference.Request
	voters := append(slices.Repeat([]Model{w.Model}, w.policy.Samples), w.Voters...)
	var found []candidate
	var errs []error
	answered := map[int]bool{} // A voter that failed has not voted against anything.
	for voter, model := range voters {
		req.Seed, req.Temperature = 0, 0
		if voter > 0 && voter < w.policy.Samples {
			req.Seed, req.Temperature = voter, sampleTemperature
		}
		for _, pass := range w.policy.Passes {
			if pass == passRules && w.rules == "" && len(w.policy.Passes) > 1 {
				continue
			}
			proposed, err := w.list(ctx, model, s, req, pass)
			if errs = append(errs, err); err == nil || len(proposed) > 0 {
				answered[voter] = true
			}
			for _, c := range proposed {
				c.voter = voter
				found = append(found, c)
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
func (w *worker) list(
	ctx context.Context, model Model, s scene, req inference.Request, pass string,
) ([]candidate, error) {
	size := 2 + models.File{Hunks: s.chunk.Hunks}.ChangedLines()/linesPerFinding
	var found []candidate
	for round := range maxRounds {
		listed := w.listed(found)
		req.Prompt, req.MaxTokens = listed+w.prompts.text("find", findTask{pass, round > 0}), w.budget.answer
		if listed != "" {
			req.MaxTokens -= w.counter.Count(listed)
		}
		most := max(1, min(size, req.MaxTokens/tokensPerFinding))
		req.Schema = findingsSchema(s.chunk, w.policy, most)

		proposed, err := w.propose(ctx, model, s, req)
		full, known := len(proposed) >= most, len(found)
		found = append(found, withoutRepeats(proposed, found)...)
		if err != nil || !full {
			return found, err
		}
		if round > 0 {
			if believed, err := w.believesAny(ctx, s, found[known:]); !believed {
				return found, err
			}
			size = 2 * most
		}
	}
	return found, errMoreFindings
}

// A findTask is what the finder is asked. More is true once it has filled a list.
type findTask struct {
	Pass string
	More bool
}

// listed tells the finder what it has found. It gives no line numbers, so that the answer outlasts a move.
func (w *worker) listed(found []candidate) string {
	if len(found) == 0 {
		return ""
	}
	lines := make([]string, len(found))
	for i, c := range found {
		lines[i] = quoted(oneLine(c.Title) + ": " + fit(w.counter, oneLine(cmp.Or(c.Code, c.quote)), listedQuoteTokens))
	}
	return w.prompts.text("listed", paragraphs(share(w.counter, lines, w.budget.answer/2), "\n"))
}

// withoutRepeats removes the candidates that an earlier round has already given for the same lines.
func withoutRepeats(proposed, earlier []candidate) []candidate {
	return slices.DeleteFunc(proposed, func(c candidate) bool {
		return slices.ContainsFunc(earlier, func(e candidate) bool {
			together := distance(c.Finding, e.Finding) == 0 || !placed(c.Finding) && !placed(e.Finding)
			return together && c.Reason == e.Reason && c.Severity == e.Severity && sameClaim(c.Finding, e.Finding)
		})
	})
}

// believesAny judges candidates until one is probably true.
func (w *worker) believesAny(ctx context.Context, s scene, found []candidate) (bool, error) {
	for i := range found {
		if c := &found[i]; c.Reason == "" {
			if err := w.judge(ctx, s, c); err != nil {
				return false, err
			}
			if c.Scores.Judge*topGrade >= leastProbable {
				return true, nil
			}
		}
	}
	return false, nil
}

// propose asks for one list. Beside an error, it returns the entries that could be understood.
func (w *worker) propose(ctx context.Context, model Model, s scene, req inference.Request) ([]candidate, error) {
	a, err := w.ask(ctx, lister{model}, s, req)
	var list []proposal.Proposal
	if decodeErr := json.Unmarshal([]byte(a.Text), &list); decodeErr != nil {
		return nil, cmp.Or(err, fmt.Errorf("%w: %w", inference.ErrBadAnswer, decodeErr))
	}
	var found []candidate
	for _, p := range list {
		c := candidate{quote: p.Quote, Finding: models.Finding{
			Path: s.chunk.Path, Severity: p.Severity, Category: cmp.Or(p.Category, w.defaultCategory()),
			Title: whole(cmp.Or(p.Title, p.Evidence), maxTitle), Evidence: whole(p.Evidence, maxEvidence),
			Fix: whole(p.Fix, maxFix), AlsoAt: []models.Place{},
		}}
		if place, ok := anchor.Locate(s.chunk.Hunks, p.Quote, slices.Index(a.Numbers, p.Line)); ok {
			c.settle(place, p)
			w.check(ctx, &c, p.Suggestion, s.chunk)
		} else {
			// No code is known, so the model's quote stands in for it.
			c.Fingerprint = fingerprint(c.Path, anchor.Place{Code: []string{"", "unplaced", cmp.Or(p.Quote, c.Title)}})
		}
		found = append(found, c)
	}
	return found, err
}

// defaultCategory is the category of a finding for which the model named none that is known.
func (w *worker) defaultCategory() string {
	if slices.Contains(w.policy.Categories, "bug") {
		return "bug"
	}
	return w.policy.Categories[0]
}

// settle puts the candidate at its place.
func (c *candidate) settle(place anchor.Place, p proposal.Proposal) {
	c.place, c.StartLine, c.EndLine = place, place.Start, place.End
	c.Code = strings.ToValidUTF8(strings.Join(place.Code, "\n"), "\ufffd")
	c.Fingerprint = fingerprint(c.Path, place)
	if utf8.RuneCountInString(p.Suggestion) < maxSuggestion {
		c.Suggestion = place.Replacement(p.Quote, p.Suggestion)
	}
}

// fingerprint names a place by its source, whatever its indentation or number.
// Posted comments carry it, so a change to how it is made needs a new version.
func fingerprint(path string, place anchor.Place) string {
	parts := []string{path}
	for _, line := range place.Code {
		parts = append(parts, oneLine(line))
	}
	if place.Beside { // The line beside a removal may be no more than a brace.
		for _, line := range place.Before {
			parts = append(parts, "-"+oneLine(line))
		}
	}
	return "v1:" + digest(strings.Join(parts, "\x00"))[:20]
}

// codeFingerprint is the fingerprint of a finding's own lines, with no removal beside them.
func codeFingerprint(f models.Finding) string {
	return fingerprint(f.Path, anchor.Place{Code: strings.Split(f.Code, "\n")})
}
