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

// A cacheEntry is what is stored of a model's answer.
type cacheEntry struct {
	Text          string             `json:"text"`
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
}

// A caller asks models through the cache, and adds up what that costs. It is for one goroutine.
type caller struct {
	cache      Cache // may be nil
	repository string
	usage      models.Usage
}

func (r *changeReview) newCaller() caller { return caller{cache: r.Cache, repository: r.in.Repository} }

// cacheKey starts with a version. Entries of version 1 may hold failures, so they must not be read.
func (c *caller) cacheKey(model Model, req inference.Request) string {
	info := model.Info()
	return digest(fmt.Sprintf("%q", []any{
		"answer 2", c.repository, info.Model, info.Digest, req.System, req.Prompt, string(req.Schema), req.Choices,
		fmt.Sprint(info.Window, req.MaxTokens, req.Seed, req.Temperature, req.Think),
	}))
}

// ask returns the cached answer to a request, or else asks the model. It caches no
// failure, and no answer outside the request's choices, because the next review may fare better.
func (c *caller) ask(ctx context.Context, model Model, req inference.Request) (inference.Answer, error) {
	key := c.cacheKey(model, req)
	var entry cacheEntry
	if c.load(ctx, key, &entry) && entry.Text != "" {
		c.usage.CachedCalls++
		return inference.Answer{Text: entry.Text, Probabilities: entry.Probabilities}, nil
	}
	answer, err := c.askUncached(ctx, model, req)
	isChoice := len(answer.Probabilities) > 0 || slices.Contains(req.Choices, strings.TrimSpace(answer.Text))
	if err == nil && (isChoice || len(req.Choices) == 0) {
		c.store(ctx, key, cacheEntry{Text: answer.Text, Probabilities: answer.Probabilities})
	}
	return answer, err
}

func (c *caller) askUncached(ctx context.Context, model Model, req inference.Request) (inference.Answer, error) {
	answer, err := model.Ask(ctx, req)
	c.usage.Calls += answer.Usage.Calls
	c.usage.PromptTokens += answer.Usage.PromptTokens
	c.usage.CachedTokens += answer.Usage.CachedTokens
	c.usage.OutputTokens += answer.Usage.OutputTokens
	c.usage.ModelSeconds += answer.Usage.Duration.Seconds()
	return answer, err
}

// load reads what is cached under key into value, and reports whether it could.
func (c *caller) load(ctx context.Context, key string, value any) bool {
	if c.cache == nil {
		return false
	}
	data, ok := c.cache.Get(ctx, key)
	return ok && json.Unmarshal(data, value) == nil
}

func (c *caller) store(ctx context.Context, key string, value any) {
	if data, err := json.Marshal(value); err == nil && c.cache != nil {
		c.cache.Put(context.WithoutCancel(ctx), key, data)
	}
}

// A cachedModel is a model that is asked through a caller.
type cachedModel struct {
	Model
	caller *caller
}

func (m cachedModel) Ask(ctx context.Context, req inference.Request) (inference.Answer, error) {
	return m.caller.ask(ctx, m.Model, req)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
