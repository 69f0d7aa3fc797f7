package review

import (
	"context"

	"sotto/inference"
	"sotto/models"
)

// investigate returns what the judge has seen in the repository, as the start of its task.
func (w *worker) investigate(ctx context.Context, c *candidate) (string, error) {
	// An investigation starts from the finding's lines.
	if !w.policy.Investigate || w.investigator == nil || !placed(c.Finding) || w.file.Status == models.StatusDeleted {
		return "", nil
	}
	seen, err := w.investigator.Investigate(ctx, lent{w.Model, w}, c.Finding)
	if err != nil {
		return "", err
	}
	seen.Looks = append([]models.Look{}, seen.Looks...) // A report has no nil list.
	if c.Investigation = &seen; seen.Facts == "" {
		return "", nil
	}
	return "You looked through the repository, and noted:\n" + fit(w.counter, quoted(seen.Facts), min(claimTokens, w.budget.answer/8)) + "\n", nil
}

// A lent model uses a worker's cache, and counts toward its usage. What the tools
// returned is in each prompt, so a change to any file that was read is a new question.
type lent struct {
	Model
	w *worker
}

func (m lent) Ask(ctx context.Context, req inference.Request) (inference.Answer, error) {
	key := m.w.cacheKey(m.Info(), req)
	if a, ok := m.w.recall(ctx, key); ok {
		return inference.Answer{Text: a.Text}, nil
	}
	got, err := m.Model.Ask(ctx, req)
	if m.w.spend(got.Usage); err == nil {
		m.w.remember(ctx, key, answer{Text: got.Text})
	}
	return got, err
}
