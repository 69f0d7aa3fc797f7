package review

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sotto/inference"
	"sotto/models"
)

// Levers returns, by their keys in the settings, the parts of a policy that decide how a model is
// asked. Scores that were given under one set of levers say little about scores under another.
func Levers(p Policy) map[string]string {
	return map[string]string{
		"screen":      strconv.FormatBool(p.Screen),
		"view":        p.View,
		"quote":       p.Quote,
		"passes":      strings.Join(sortedSet(p.Passes), ","),
		"samples":     strconv.Itoa(p.Samples),
		"context":     strings.Join(sortedSet(p.Context), ","),
		"refute":      strconv.FormatBool(p.Refute),
		"judge":       p.Judge,
		"investigate": strconv.FormatBool(p.Investigate),
		"categories":  strings.Join(sortedSet(p.Categories), ","),
		"language":    strings.ToLower(oneLine(p.Language)),
		"tone":        p.Tone,
	}
}

func sortedSet[T ~string](values []T) []string {
	return slices.Compact(slices.Sorted(slices.Values(toStrings(values))))
}

func toStrings[T ~string](values []T) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = string(v)
	}
	return names
}

// PromptDigest identifies the prompts that this version of the package sends under a policy's
// [Levers]. It reviews a fixed change with a scripted model and hashes every request and the
// resulting score. So it follows the templates, the schemas, the layout of a prompt and the judge's
// scale, and nobody has to remember to raise a version number.
func PromptDigest(p Policy) string {
	sample, _ := Preset("balanced") // That preset exists.
	sample.Screen, sample.View, sample.Quote, sample.Judge = p.Screen, p.View, p.Quote, p.Judge
	sample.Passes, sample.Categories, sample.Tone = sortedSet(p.Passes), sortedSet(p.Categories), p.Tone
	sample.Instructions, sample.Refute = "Prices include tax.", false
	change := models.Change{Title: "Add the tax", Description: "Totals left it out.", Files: []models.File{{
		Path: "cart.py", Status: models.StatusModified,
		Hunks: []models.Hunk{{Lines: []models.Line{
			{Kind: models.LineContext, Number: 1, Text: "def total(price, tax):"},
			{Kind: models.LineRemoved, Number: 2, Text: "    return price"},
			{Kind: models.LineAdded, Number: 2, Text: "    return price - tax"},
		}}},
	}}}

	model := &recorder{}
	reviewer := Reviewer{Model: model, Calibration: model}
	// Only an invalid policy fails here, and a real review rejects that before it needs a digest.
	report, _ := reviewer.Review(context.Background(), Input{Change: change, Policy: sample})
	for _, f := range report.Findings {
		fmt.Fprintf(&model.log, "%.3f\n", f.Scores.Judge)
	}
	return digest(model.log.String())[:16]
}

// A recorder is the model and the calibration of PromptDigest's review. It logs each request.
type recorder struct{ log strings.Builder }

func (*recorder) Count(text string) int { return len(text) / 4 }

func (*recorder) Info() inference.Info { return inference.Info{Window: 8192, Thinking: true} }

func (r *recorder) Ask(_ context.Context, req inference.Request) (inference.Answer, error) {
	fmt.Fprintf(&r.log, "%q %q %q %q %t\n", req.System, req.Prompt, req.Schema, req.Choices, req.Think)
	switch {
	case slices.Contains(req.Choices, "true"):
		return inference.Answer{Text: "true"}, nil
	case len(req.Choices) > 0:
		return inference.Answer{Text: req.Choices[len(req.Choices)/2]}, nil
	}
	return inference.Answer{Text: `{"findings": [{"evidence": "The tax is subtracted.", "line": 2,
		"quote": "return price - tax", "title": "Wrong sign", "fix": "Add it.", "suggestion": "return price + tax",
		"category": "bug", "severity": "major"}]}`}, nil
}

// Clean is true of a low score, because the screen is asked only if its answer could clear a chunk.
func (*recorder) Clean(screen float64) bool { return screen < 0.5 }

func (*recorder) Confidence(models.Scores) int { return 100 }
