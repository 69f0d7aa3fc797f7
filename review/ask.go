package review

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sotto/inference"
	"sotto/models"
)

// An answer is what is kept of a model's reply, in the cache too.
type answer struct {
	Text          string             `json:"text"`
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
	// Numbers holds the line number that each row of the chunk had when the
	// model saw it, so that a number in Text still names a row after lines move.
	Numbers []int `json:"numbers"`
}

// A worker takes one chunk through the stages, and keeps count of the cost.
type worker struct {
	*job
	// affinity keeps the chunk's calls on the server that has its prefix.
	affinity string
	usage    models.Usage
}

// ask puts a task about a scene to a model, unless the cache has the answer.
// The task is req.Prompt. Any text that the model gave is returned beside an error too.
// A failure is never cached, because the server may have been mended by the next review.
func (w *worker) ask(ctx context.Context, model Model, s scene, req inference.Request) (answer, error) {
	if req.System = w.system; s.glance {
		req.System = w.prompts.text("screen-system", nil)
	}
	task := req.Prompt
	req.Prompt = w.essence(s, task)
	key := w.cacheKey(model.Info(), req)
	if a, ok := w.recall(ctx, key); ok {
		return a, nil
	}

	req.Prompt, req.Affinity = w.prompt(s, task), w.affinity
	got, err := model.Ask(ctx, req)
	w.spend(got.Usage)
	a := answer{Text: got.Text, Probabilities: got.Probabilities}
	for _, h := range s.chunk.Hunks {
		for _, l := range h.Lines {
			if l.Kind != models.LineRemoved {
				a.Numbers = append(a.Numbers, l.Number)
			}
		}
	}
	if err == nil && a.answers(req) {
		w.remember(ctx, key, a)
	}
	return a, err
}

// answers reports whether a is one of the request's choices, if it has any.
func (a answer) answers(req inference.Request) bool {
	return len(req.Choices) == 0 || len(a.Probabilities) > 0 || slices.Contains(req.Choices, strings.TrimSpace(a.Text))
}

// A cachedModel keeps its answers in a worker's cache, by the whole request, and counts toward the worker's usage.
type cachedModel struct {
	Model
	w *worker
}

func (m cachedModel) Ask(ctx context.Context, req inference.Request) (inference.Answer, error) {
	key := m.w.cacheKey(m.Info(), req)
	if a, ok := m.w.recall(ctx, key); ok {
		return inference.Answer{Text: a.Text, Probabilities: a.Probabilities}, nil
	}
	got, err := m.Model.Ask(ctx, req)
	m.w.spend(got.Usage)
	if a := (answer{Text: got.Text, Probabilities: got.Probabilities}); err == nil && a.answers(req) {
		m.w.remember(ctx, key, a)
	}
	return got, err
}

// cacheKey starts with a version. Entries of version 1 may hold failures, so they must not be read.
func (r *run) cacheKey(info inference.Info, req inference.Request) string {
	return digest(fmt.Sprintf("%q", []any{
		"answer 2", r.repository, info.Model, info.Digest, req.System, req.Prompt, string(req.Schema), req.Choices,
		fmt.Sprint(info.Window, req.MaxTokens, req.Seed, req.Temperature, req.Think),
	}))
}

func (w *worker) recall(ctx context.Context, key string) (a answer, ok bool) {
	if w.Cache == nil {
		return answer{}, false
	}
	if data, ok := w.Cache.Get(ctx, key); !ok || json.Unmarshal(data, &a) != nil || a.Text == "" {
		return answer{}, false
	}
	w.usage.CachedCalls++
	return a, true
}

func (w *worker) spend(u inference.Usage) {
	addUsage(&w.usage, models.Usage{
		Calls: u.Calls, PromptTokens: u.PromptTokens, OutputTokens: u.OutputTokens, ModelSeconds: u.Duration.Seconds(),
	})
}

func (w *worker) remember(ctx context.Context, key string, a answer) {
	if data, err := json.Marshal(a); err == nil && w.Cache != nil {
		w.Cache.Put(context.WithoutCancel(ctx), key, data)
	}
}

func addUsage(total *models.Usage, u models.Usage) {
	total.Calls += u.Calls
	total.CachedCalls += u.CachedCalls
	total.PromptTokens += u.PromptTokens
	total.OutputTokens += u.OutputTokens
	total.ModelSeconds += u.ModelSeconds
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
