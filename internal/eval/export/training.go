package export

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"sotto/inference"
	"sotto/internal/secret"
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
func (r Feedback) WriteTraining(
	ctx context.Context, w io.Writer, policy review.Policy, window int,
) (counts Counts, err error) {
	// Every stage that could drop the finding before it reaches the judge is turned off.
	policy.Screen, policy.Refute = false, false
	policy.Passes = []string{"general"}
	policy.Samples = 1
	policy.MaxChangedLines = 0
	policy.Ignore = nil
	counter := inference.NewEstimator()
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, pull := range r.Pulls {
		for _, c := range pull.Comments {
			l, ok := r.label(pull, c)
			model := &replayModel{Estimator: counter, window: window, finding: c.Finding}
			if ok {
				_, err := review.Reviewer{Model: model}.Review(ctx, review.Input{Change: l.change, Policy: policy})
				if err != nil {
					return counts, err
				}
			}
			if model.asked == nil {
				counts.LeftOut++
				continue
			}
			grade := rejectedGrade
			if l.Accepted {
				grade = acceptedGrade
			}
			counts.count(l.Accepted)
			model.asked = append(model.asked, message{"assistant", grade})
			if err := encoder.Encode(map[string][]message{"messages": model.asked}); err != nil {
				return counts, fmt.Errorf("write the training data: %w", err)
			}
		}
	}
	return counts, ctx.Err()
}

// A replayModel is a model that proposes one finding, and keeps what the judge is
// then asked. So the prompt is the pipeline's own, however that changes.
type replayModel struct {
	*inference.Estimator
	window  int
	finding models.Finding
	asked   []message
}

func (r *replayModel) Info() inference.Info { return inference.Info{Window: r.window, Slots: 1} }

func (r *replayModel) Ask(_ context.Context, req inference.Request) (inference.Answer, error) {
	if len(req.Choices) > 0 {
		r.asked = []message{{"system", req.System}, {"user", secret.MaskNames(req.Prompt)}}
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
