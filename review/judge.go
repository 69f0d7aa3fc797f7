package review

import (
	"context"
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
func (c *chunkReview) judge(ctx context.Context, shown shownChunk, cand *candidate) error {
	if cand.Scores != nil {
		return nil
	}
	seen, err := c.investigate(ctx, cand)
	if err != nil {
		return err
	}
	req := gradeRequest(seen + c.judgeTask(cand))
	if c.policy.Judge == judgeThinking && c.Model.Info().Thinking {
		req.Think, req.MaxTokens = true, max(verdictTokens, c.budget.answer-2*claimTokens)
	}
	req, key := c.request(c.Model, shown, req)
	a, err := c.ask(ctx, c.Model, req, key)
	if err != nil {
		return err
	}
	grade, err := meanGrade(a)
	if err != nil {
		return err
	}
	cand.Scores = &models.Scores{Judge: grade / topGrade}
	return nil
}

// gradeRequest asks for an answer of one digit.
func gradeRequest(prompt string) inference.Request {
	digits := strings.Split("0123456789", "")
	return inference.Request{Prompt: prompt, Schema: []byte(gradeSchema), Choices: digits, MaxTokens: verdictTokens}
}

// confidence runs from 0 to 100. With no calibration it rises evenly up to "probably", and from there to "surely".
func (c *chunkReview) confidence(scores models.Scores) int {
	if c.calibration != nil {
		return c.calibration.Confidence(scores)
	}
	grade := scores.Judge * topGrade
	if grade < leastProbable {
		return int(probableConfidence * grade / leastProbable)
	}
	return probableConfidence + int(math.Round((100-probableConfidence)*(grade-leastProbable)/(topGrade-leastProbable)))
}

func (c *chunkReview) judgeTask(cand *candidate) string {
	part := func(text string) string {
		return fit(c.counter, quoted(strings.TrimSpace(text)), min(claimTokens, c.budget.answer/4))
	}
	before := strings.Join(cand.place.Before, "\n")
	claim := struct {
		Placed             bool
		Code, Claim, Other string
	}{Placed: placed(cand.Finding), Code: part(cand.Code), Claim: part(cand.Title + "\n" + cand.Evidence)}
	if cand.place.Beside {
		claim.Code = part("- " + strings.Join(cand.place.Before, "\n- "))
	}
	task := "judge"
	switch {
	case c.policy.Judge == judgeBefore && before != "" && !cand.place.Beside:
		task, claim.Other = "judge-before", part(before)
	case c.policy.Judge == judgeFix && cand.Suggestion != "":
		task, claim.Other = "judge-fix", part(cand.Suggestion)
	}
	return promptText(task, claim)
}

// meanGrade weighs each digit by its probability, which tells findings apart
// far more finely than the one digit that was written.
func meanGrade(a inference.Answer) (float64, error) {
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

// investigate lets the model look through the repository, if policy says so. It returns
// what the model found, as text with which to start the judge's task.
func (c *chunkReview) investigate(ctx context.Context, cand *candidate) (string, error) {
	// An investigation starts from the finding's lines.
	if !c.policy.Investigate || c.in.Investigator == nil || !placed(cand.Finding) ||
		c.file.Status == models.StatusDeleted {
		return "", nil
	}
	seen, err := c.in.Investigator.Investigate(ctx, cachedModel{c.Model, &c.caller}, cand.Finding)
	if err != nil {
		return "", err
	}
	seen.Looks = append([]models.Look{}, seen.Looks...) // A report has no nil list.
	cand.Investigation = &seen
	if seen.Facts == "" {
		return "", nil
	}
	facts := fit(c.counter, quoted(seen.Facts), min(claimTokens, c.budget.answer/8))
	return "You looked through the repository, and noted:\n" + facts + "\n", nil
}
