package review

import (
	"context"

	"sotto/models"
)

// investigate returns what the judge has seen in the repository, as the start of its task.
func (w *worker) investigate(ctx context.Context, c *candidate) (string, error) {
	// An investigation starts from the finding's lines.
	if !w.policy.Investigate || w.investigator == nil || !placed(c.Finding) || w.file.Status == models.StatusDeleted {
		return "", nil
	}
	seen, err := w.investigator.Investigate(ctx, cachedModel{w.Model, w}, c.Finding)
	if err != nil {
		return "", err
	}
	seen.Looks = append([]models.Look{}, seen.Looks...) // A report has no nil list.
	if c.Investigation = &seen; seen.Facts == "" {
		return "", nil
	}
	return "You looked through the repository, and noted:\n" + fit(w.counter, quoted(seen.Facts),
		min(claimTokens, w.budget.answer/8)) + "\n", nil
}
