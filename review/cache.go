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
	// Numbers holds the number that each line of the chunk had when the model saw
	// it, so that a number in Text still names the same line after the code has moved.
	Numbers []int `json:"numbers"`
}

// A caller asks models through the cache, and adds up what that costs. It is for one goroutine.
type caller struct {
	cache      Cache // may be nil
	repository string
	usage      models.Usage
}

// cacheKey starts with a version. Entries of version 1 may hold failures, so they must not be read.
func (c *caller) cacheKey(model Model, req inference.Request) string {
	info := model.Info()
	return digest(fmt.Sprintf("%q", []any{
		"answer 2", c.repository, info.Model, info.Digest, req.System, req.Prompt, string(req.Schema), req.Choices,
		fmt.Sprint(info.Window, req.MaxTokens, req.Seed, req.Temperature, req.Think),
	}))
}

// ask returns the answer that is cached under key, or else asks the model. It caches no
// failure, and no answer outside the request's choices, because the next review may fare better.
func (c *caller) ask(ctx context.Context, model Model, req inference.Request, key string) (inference.Answer, error) {
	if entry, ok := c.load(ctx, key); ok {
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
	c.usage.OutputTokens += answer.Usage.OutputTokens
	c.usage.ModelSeconds += answer.Usage.Duration.Seconds()
	return answer, err
}

func (c *caller) load(ctx context.Context, key string) (entry cacheEntry, ok bool) {
	if c.cache == nil {
		return cacheEntry{}, false
	}
	if data, ok := c.cache.Get(ctx, key); !ok || json.Unmarshal(data, &entry) != nil || entry.Text == "" {
		return cacheEntry{}, false
	}
	c.usage.CachedCalls++
	return entry, true
}

func (c *caller) store(ctx context.Context, key string, entry cacheEntry) {
	if data, err := json.Marshal(entry); err == nil && c.cache != nil {
		c.cache.Put(context.WithoutCancel(ctx), key, data)
	}
}

// A cachedModel is a model that is asked through a caller, with the whole of each request as its key.
type cachedModel struct {
	Model
	caller *caller
}

func (m cachedModel) Ask(ctx context.Context, req inference.Request) (inference.Answer, error) {
	return m.caller.ask(ctx, m.Model, req, m.caller.cacheKey(m.Model, req))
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
