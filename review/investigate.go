package review

import (
	"context"
	"encoding/json"
	"fmt"

	"sotto/inference"
)

// investigate returns what the judge has seen in the repository, as the start of its task.
// Like any answer it is kept for as long as the finding's code and words are the same.
func (w *worker) investigate(ctx context.Context, c *candidate) (string, error) {
	if !w.policy.Investigate || w.investigator == nil {
		return "", nil
	}
	info := w.Model.Info()
	key := digest(fmt.Sprintf("%q", []string{"investigation 1", info.Model, info.Digest, c.Fingerprint, c.Title, c.Evidence}))
	var a answer
	if w.Cache != nil {
		if data, ok := w.Cache.Get(ctx, key); ok && json.Unmarshal(data, &a) == nil {
			w.usage.CachedCalls++
			return a.Text, nil
		}
	}
	seen, err := w.investigator.Investigate(ctx, tallied{w.Model, w}, c.Finding)
	if err != nil {
		return "", err
	}
	if seen != "" {
		a.Text = "You looked through the repository, and noted:\n" + fit(w.counter, quoted(seen), min(claimTokens, w.budget.answer/8)) + "\n"
	}
	w.remember(ctx, key, a)
	return a.Text, nil
}

// A tallied model counts what it is asked toward a worker's usage.
type tallied struct {
	Model
	w *worker
}

func (t tallied) Ask(ctx context.Context, req inference.Request) (inference.Answer, error) {
	answer, err := t.Model.Ask(ctx, req)
	t.w.spend(answer.Usage)
	return answer, err
}
