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

	"sotto/chunker"
	"sotto/inference"
	"sotto/internal/source/pathkind"
	"sotto/models"
	"sotto/review/internal/anchor"
	"sotto/review/internal/proposal"
	"sotto/review/internal/prose"
)

// The second try at a list differs from the first by these.
const (
	retryTemperature = 0.3
	retrySeedStep    = 500_009
)

// propose gets one list of findings, from the cache or the model, and anchors each to the
// lines that it quotes. Beside an error, it returns the findings that could be understood.
func (c *chunkReview) propose(
	ctx context.Context, model Model, shown shownChunk, req inference.Request,
) (found []candidate, err error) {
	req, key := c.request(model, shown, req)
	var list []proposal.Proposal
	entry, cached := c.load(ctx, key)
	if !cached || json.Unmarshal([]byte(entry.Text), &list) != nil {
		entry.Numbers = newLineNumbers(shown.chunk.Hunks)
		if list, err = c.askForList(ctx, model, req); err == nil {
			text, _ := json.Marshal(list) // Strings and numbers always marshal.
			c.store(ctx, key, cacheEntry{Text: string(text), Numbers: entry.Numbers})
		}
	}
	for _, p := range list {
		found = append(found, c.newCandidate(ctx, shown.chunk, p, slices.Index(entry.Numbers, p.Line)))
	}
	return found, err
}

// askForList accepts an answer that only resembles the schema, and asks once more if any of it cannot
// be understood. If the second answer is no better, it returns what it did understand beside ErrBadAnswer.
func (c *caller) askForList(ctx context.Context, model Model, req inference.Request) ([]proposal.Proposal, error) {
	req.Lenient = true
	first, err := c.askUncached(ctx, model, req)
	if err != nil {
		return nil, err
	}
	found, err := proposal.Parse(first.Text)
	if err == nil {
		return found, nil
	}
	req.Seed += retrySeedStep
	req.Temperature = max(req.Temperature, retryTemperature)
	second, askErr := c.askUncached(ctx, model, req)
	again, againErr := proposal.Parse(second.Text)
	// A second list that is no longer than what was understood of the first has left out the damaged entry.
	if askErr == nil && againErr == nil && (errors.Is(err, proposal.ErrNoList) || len(again) > len(found)) {
		err = nil
	} else {
		err = cmp.Or(askErr, fmt.Errorf("%w: %w; a larger model may do better", inference.ErrBadAnswer, err))
	}
	known := func(p proposal.Proposal) bool { return slices.Contains(found, p) }
	return append(found, slices.DeleteFunc(again, known)...), err
}

func newLineNumbers(hunks []models.Hunk) (numbers []int) {
	for l := range models.Lines(hunks) {
		if l.Kind != models.LineRemoved {
			numbers = append(numbers, l.Number)
		}
	}
	return numbers
}

// newCandidate anchors a proposal in the chunk, and drops it if it can be refuted. The hint is as for [anchor.Locate].
func (c *chunkReview) newCandidate(ctx context.Context, chunk chunker.Chunk, p proposal.Proposal, hint int) candidate {
	found := candidate{quote: p.Quote, Finding: models.Finding{
		Path: chunk.Path, Source: models.SourceModel, AlsoAt: []models.Place{},
		Severity: p.Severity, Category: cmp.Or(p.Category, c.defaultCategory()),
		Title:    trimToSentence(cmp.Or(p.Title, p.Evidence), maxTitle),
		Evidence: trimToSentence(p.Evidence, maxEvidence),
		Fix:      trimToSentence(p.Fix, maxFix),
	}}
	place, ok := anchor.Locate(chunk.Hunks, p.Quote, hint)
	if !ok { // No code is known, so the model's quote stands in for it.
		standIn := anchor.Place{Code: []string{"", "unplaced", cmp.Or(p.Quote, found.Title)}}
		found.Fingerprint = fingerprint(chunk.Path, standIn)
		return found
	}
	found.place, found.StartLine, found.EndLine = place, place.Start, place.End
	found.Code = strings.ToValidUTF8(strings.Join(place.Code, "\n"), "\ufffd")
	found.Fingerprint = fingerprint(chunk.Path, place)
	found.Suggestion = c.suggestion(ctx, chunk, place, p)
	c.refute(ctx, &found, p.Suggestion, chunk)
	return found
}

// suggestion returns the code that replaces a place's lines, or "" unless that is code and leaves the file sound.
func (c *chunkReview) suggestion(
	ctx context.Context, chunk chunker.Chunk, place anchor.Place, p proposal.Proposal,
) string {
	if utf8.RuneCountInString(p.Suggestion) >= maxSuggestion || prose.IsRemark(p.Suggestion, p.Quote, p.Fix) {
		return ""
	}
	replacement := place.Replacement(p.Quote, p.Suggestion)
	isDocument := pathkind.Of(chunk.Path) == pathkind.Docs && !pathkind.IsCode(chunk.Path)
	if replacement == "" || !isDocument && prose.Replaces(replacement, strings.Join(place.Code, "\n"), p.Quote) {
		return ""
	}
	if at, ok := c.passage(ctx, chunk, place); ok && c.in.Syntax.Breaks(ctx, at, replacement) {
		return ""
	}
	return replacement
}

// defaultCategory is the category of a finding for which the model named none that is known.
func (f *fileReview) defaultCategory() string {
	if slices.Contains(f.policy.Categories, "bug") {
		return "bug"
	}
	return f.policy.Categories[0]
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
