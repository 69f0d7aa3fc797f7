package walk

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"sotto/inference"
	"sotto/internal/agent"
	"sotto/models"
)

// Explain returns a step's explanation, and asks the model only if it must. A
// failure shows in the step too, until a later call succeeds.
func (g *Guide) Explain(ctx context.Context, step int) (Explanation, error) {
	if step < 0 || step >= len(g.inputs) {
		return Explanation{}, fmt.Errorf("there is no step %d", step+1)
	}
	select {
	case g.inputs[step].lock <- struct{}{}:
		defer func() { <-g.inputs[step].lock }()
	case <-ctx.Done():
		return Explanation{}, ctx.Err()
	}
	s := g.Walkthrough().Steps[step]
	if s.Purpose != "" {
		return s.Explanation, nil
	}
	e, err := g.explain(ctx, g.request(ctx, s, g.inputs[step]))
	if err != nil && ctx.Err() != nil {
		return Explanation{}, ctx.Err()
	} else if err != nil {
		e = unexplained(err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.walkthrough.Steps[step].Explanation = e
	return e, err
}

// ExplainAll explains every step, and calls starting, if it is not nil, before each that may need the model.
// It goes on after an unusable answer. Any other failure is returned, and shows in each step that was not reached.
func (g *Guide) ExplainAll(ctx context.Context, starting func(step int)) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(max(g.config.Model.Info().Slots, 1))
	for i, s := range g.Walkthrough().Steps {
		if s.Purpose != "" {
			continue
		}
		group.Go(func() error {
			if running.Err() == nil && starting != nil {
				starting(i)
			}
			if _, err := g.Explain(running, i); !agent.IsUnusable(err) {
				return err
			}
			return nil
		})
	}
	err := group.Wait()
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, s := range g.walkthrough.Steps {
		if s.Explanation == (Explanation{}) {
			g.walkthrough.Steps[i].Explanation = unexplained(err)
		}
	}
	return err
}

// unexplained describes a failure without the error's text, which may name a server: a walkthrough may be posted.
func unexplained(err error) Explanation {
	switch {
	case agent.IsUnusable(err):
		return Explanation{Unexplained: "The model gave no usable answer."}
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return Explanation{Unexplained: "The walkthrough was stopped, or ran out of time."}
	}
	return Explanation{Unexplained: "The model was not available."}
}

func (g *Guide) request(ctx context.Context, s Step, input stepInput) inference.Request {
	const maxContextTokens, maxAnswerTokens = 400, 700
	var comments, snippets []string
	for _, fix := range s.Answers {
		comments = append(comments, fix.Comment.Text)
	}
	if index := g.config.Input.Index; index != nil {
		for _, how := range []models.Relation{models.RelationCallers, models.RelationDefinitions} {
			found, _ := index.Related(ctx, input.part, how) // A hunk can be explained without them.
			for _, snippet := range found {
				snippets = append(snippets, snippet.Path+"\n"+snippet.Text)
			}
		}
	}
	data := g.promptData()
	share := min(g.window/12, maxContextTokens)
	data.Code = input.unnumbered
	data.Comments = g.clip(strings.Join(comments, "\n"), share)
	data.Related = g.clip(strings.Join(snippets, "\n"), share)
	return inference.Request{
		System: prompt("explain-system", data), Prompt: prompt("explain", data),
		MaxTokens: min(g.window/4, maxAnswerTokens),
		Schema: fmt.Appendf(nil, `{"type":"object","properties":{"purpose":%[1]s,"approach":%[1]s,"impact":%[1]s},`+
			`"required":["purpose","approach","impact"],"additionalProperties":false}`,
			fmt.Sprintf(`{"type":"string","maxLength":%d}`, schemaMaxRunes)),
	}
}

func (g *Guide) explain(ctx context.Context, req inference.Request) (Explanation, error) {
	info, cache := g.config.Model.Info(), g.config.Cache
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		"walk 2", g.config.Input.Repository, info.Model, info.Digest, req.System, req.Prompt, string(req.Schema),
	})))
	if cache != nil {
		cached, _ := cache.Get(ctx, key)
		if e, err := decodeExplanation(cached); err == nil {
			return e, nil
		}
	}
	answer, err := g.config.Model.Ask(ctx, req)
	if err != nil {
		return Explanation{}, err
	}
	e, err := decodeExplanation([]byte(answer.Text))
	if err == nil && cache != nil {
		cache.Put(context.WithoutCancel(ctx), key, []byte(answer.Text))
	}
	return e, err
}

func decodeExplanation(answer []byte) (Explanation, error) {
	var e Explanation
	if json.Unmarshal(answer, &e) != nil || firstSentences(e.Purpose) == "" {
		return Explanation{}, fmt.Errorf("%w: it gives no purpose", inference.ErrBadAnswer)
	}
	return Explanation{
		Purpose:  firstSentences(e.Purpose),
		Approach: firstSentences(e.Approach),
		Impact:   firstSentences(e.Impact),
	}, nil
}
