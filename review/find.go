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
)

const (
	tokensPerFinding  = 260
	linesPerFinding   = 10
	sampleTemperature = 0.7
)

// A candidate is a finding on its way through the stages.
type candidate struct {
	models.Finding
	place anchor.Place
	// voter numbers the sample or the model that proposed it.
	voter int
}

func (c *candidate) drop(reason models.Reason, detail string) {
	c.Reason, c.Detail = reason, detail
}

// find runs each pass with each voter, and returns what they proposed. If some
// calls fail, it returns what the others found beside the error.
func (w *worker) find(ctx context.Context, s scene) ([]candidate, error) {
	// A weak model fills any list that it is given, so a short chunk gets a short one.
	changed := models.File{Hunks: s.chunk.Hunks}.ChangedLines()
	most := max(1, min(2+changed/linesPerFinding, changed, w.budget.answer/tokensPerFinding))
	req := inference.Request{Schema: findingsSchema(s.chunk, w.policy, most), MaxTokens: w.budget.answer}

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
			req.Prompt = w.prompts.text("find", pass)
			proposed, err := w.propose(ctx, model, s, req)
			if errors.Is(err, inference.ErrOverflow) {
				return nil, err
			}
			if errs = append(errs, err); err == nil {
				answered[voter] = true
			}
			for _, c := range proposed {
				c.voter = voter
				found = append(found, c)
			}
		}
	}
	vote(found, len(answered))
	return found, cmp.Or(errs...)
}

func (w *worker) propose(ctx context.Context, model Model, s scene, req inference.Request) ([]candidate, error) {
	a, err := w.ask(ctx, model, s, req)
	if err != nil {
		return nil, err
	}
	var list struct{ Findings []proposal }
	if err := json.Unmarshal([]byte(a.Text), &list); err != nil {
		return nil, fmt.Errorf("%w: %w", inference.ErrBadAnswer, err)
	}
	var found []candidate
	for _, p := range list.Findings {
		c := candidate{Finding: models.Finding{
			Path: s.chunk.Path, Severity: p.Severity, Category: p.Category, AlsoAt: []models.Place{},
			Title: whole(p.Title, maxTitle), Evidence: whole(p.Evidence, maxEvidence), Fix: whole(p.Fix, maxFix),
		}}
		if c.Title == "" && c.Evidence == "" {
			continue // It claims nothing.
		}
		if place, ok := anchor.Locate(s.chunk.Hunks, p.Quote, slices.Index(a.Numbers, p.Line)); ok {
			c.settle(place, p)
			w.check(ctx, &c, p, s.chunk)
		} else {
			c.drop(models.ReasonUnanchored, "its quote is not in the change: "+oneLine(p.Quote))
		}
		found = append(found, c)
	}
	return found, nil
}

// settle puts the candidate at its place.
func (c *candidate) settle(place anchor.Place, p proposal) {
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
