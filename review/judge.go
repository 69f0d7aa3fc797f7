package review

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"sotto/inference"
	"sotto/models"
)

const (
	topGrade    = 9
	gradeSchema = `{"type":"integer","enum":[0,1,2,3,4,5,6,7,8,9]}`
	// leastProbable is the least mean grade that rounds to the 7 that the scale calls
	// "probably". Uncalibrated, it has the confidence of the default threshold.
	leastProbable, probableConfidence = 6.5, 80
	// claimTokens is the most that each quoted part of the judge's task may take.
	claimTokens = 160
)

// judge scores a candidate, unless it has a score.
func (w *worker) judge(ctx context.Context, s scene, c *candidate) error {
	if c.Scores != nil {
		return nil
	}
	seen, err := w.investigate(ctx, c)
	if err != nil {
		return err
	}
	req := inference.Request{
		Prompt:    seen + w.judgeTask(c),
		Schema:    json.RawMessage(gradeSchema),
		Choices:   strings.Split("0123456789", ""),
		MaxTokens: verdictTokens,
	}
	if w.policy.Judge == judgeThinking && w.Model.Info().Thinking {
		req.Think, req.MaxTokens = true, max(verdictTokens, w.budget.answer-2*claimTokens)
	}
	a, err := w.ask(ctx, w.Model, s, req)
	if err != nil {
		return err
	}
	grade, err := meanGrade(a)
	if err != nil {
		return err
	}
	c.Scores = &models.Scores{Judge: grade / topGrade}
	return nil
}

// confidence runs from 0 to 100. With no calibration it rises evenly up to "probably", and from there to "surely".
func (w *worker) confidence(scores models.Scores) int {
	if w.calibration != nil {
		return w.calibration.Confidence(scores)
	}
	grade := scores.Judge * topGrade
	if grade < leastProbable {
		return int(probableConfidence * grade / leastProbable)
	}
	return probableConfidence + int(math.Round((100-probableConfidence)*(grade-leastProbable)/(topGrade-leastProbable)))
}

func (w *worker) judgeTask(c *candidate) string {
	part := func(text string) string {
		return fit(w.counter, quoted(strings.TrimSpace(text)), min(claimTokens, w.budget.answer/4))
	}
	before := strings.Join(c.place.Before, "\n")
	claim := struct {
		Placed             bool
		Code, Claim, Other string
	}{Placed: placed(c.Finding), Code: part(c.Code), Claim: part(c.Title + "\n" + c.Evidence)}
	if c.place.Beside {
		claim.Code = part("- " + strings.Join(c.place.Before, "\n- "))
	}
	task := "judge"
	switch {
	case w.policy.Judge == judgeBefore && before != "" && !c.place.Beside:
		task, claim.Other = "judge-before", part(before)
	case w.policy.Judge == judgeFix && c.Suggestion != "":
		task, claim.Other = "judge-fix", part(c.Suggestion)
	}
	return w.prompts.text(task, claim)
}

// meanGrade weighs each digit by its probability, which tells findings apart
// far more finely than the one digit that was written.
func meanGrade(a answer) (float64, error) {
	if len(a.Probabilities) == 0 {
		grade, err := strconv.ParseFloat(strings.TrimSpace(a.Text), 64)
		if err != nil || !(grade >= 0 && grade <= topGrade) { // NaN is neither.
			return 0, fmt.Errorf("%w: the judge gave no digit", inference.ErrBadAnswer)
		}
		return grade, nil
	}
	mean := 0.0
	for grade := range topGrade + 1 {
		mean += float64(grade) * a.Probabilities[strconv.Itoa(grade)]
	}
	return mean, nil
}
