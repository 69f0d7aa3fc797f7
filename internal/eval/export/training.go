package export

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"sotto/inference"
	"sotto/models"
	"sotto/review"
)

// The ends of the judge's scale.
const acceptedGrade, rejectedGrade = "9", "0"

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// WriteTraining writes a line for each labelled comment: what the judge would be
// asked of it under a policy and a window, and the grade that people gave.
func (r Record) WriteTraining(
	ctx context.Context, w io.Writer, policy review.Policy, window int,
) (tally Tally, err error) {
	// Nothing but the finder may stand between a comment and the judge.
	policy.Screen, policy.Refute, policy.Passes, policy.Samples = false, false, []string{"general"}, 1
	policy.MaxChangedLines, policy.Ignore = 0, nil
	counter, encoder := inference.NewEstimator(), json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, pull := range r.Pulls {
		for _, c := range pull.Comments {
			l, ok := r.label(pull, c)
			model := &replay{Estimator: counter, window: window, finding: c.Finding}
			if ok {
				if _, err := (review.Reviewer{Model: model}).Review(ctx,
					review.Input{Change: l.change, Policy: policy}); err != nil {
					return tally, err
				}
			}
			if model.asked == nil {
				tally.LeftOut++
				continue
			}
			grade := rejectedGrade
			if l.Accepted {
				grade = acceptedGrade
			}
			tally.count(l.Accepted)
			if err := encoder.Encode(map[string][]message{
				"messages": append(model.asked, message{"assistant", grade}),
			}); err != nil {
				return tally, fmt.Errorf("write the training data: %w", err)
			}
		}
	}
	return tally, ctx.Err()
}

// A replay is a model that proposes one finding, and keeps what the judge is
// then asked. So the prompt is the pipeline's own, however that changes.
type replay struct {
	*inference.Estimator
	window  int
	finding models.Finding
	asked   []message
}

func (r *replay) Info() inference.Info { return inference.Info{Window: r.window, Slots: 1} }

func (r *replay) Ask(_ context.Context, req inference.Request) (inference.Answer, error) {
	if len(req.Choices) > 0 {
		r.asked = []message{{"system", req.System}, {"user", req.Prompt}}
		return inference.Answer{Text: acceptedGrade}, nil
	}
	f, proposed := r.finding, []map[string]any{}
	if r.asked == nil && strings.Contains(req.Prompt, fmt.Sprintf("\n%d ", f.StartLine)) {
		// Another chunk may have the same code.
		proposed = append(proposed, map[string]any{
			"line": f.StartLine, "quote": f.Code, "title": f.Title, "evidence": f.Evidence, "fix": f.Fix,
			"suggestion": f.Suggestion, "category": f.Category, "severity": f.Severity,
		})
	}
	text, err := json.Marshal(map[string]any{"findings": proposed})
	return inference.Answer{Text: string(text)}, err
}
