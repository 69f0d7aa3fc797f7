package inference

import (
	"context"
	"fmt"
	"strings"

	"github.com/ollama/ollama/api"
)

// ollama speaks Ollama's native API.
type ollama struct {
	endpoint
	client    *api.Client
	model     string // as the user names it
	sentName  string // as it is sent
	thinks    bool
	hasLevels bool // it takes a level of thinking, and ignores true and false
}

func (o *ollama) complete(ctx context.Context, c call) (completion, error) {
	// Only sampling varies between calls: a change to any other option reloads the model.
	options := map[string]any{
		"num_ctx": c.window, "num_predict": c.maxTokens, "seed": c.seed, "temperature": c.temperature,
		// Penalties, which a model may set for itself, would punish it for quoting code.
		"repeat_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0,
	}
	top := 0
	if c.logprobs {
		top = topLogprobs
	}
	think := &api.ThinkValue{Value: c.think && o.thinks}
	if o.hasLevels {
		think.Value = c.effort()
	}

	reply := ollamaReply{model: o.model, progress: c.progress}
	var err error
	if o.thinks && !o.hasLevels && !c.think {
		// For such a model /api/chat applies the schema only once thinking has ended, so here never.
		err = o.client.Generate(ctx, &api.GenerateRequest{
			Model: o.sentName, System: c.system, Prompt: c.prompt, Format: c.schema, Options: options, Think: think,
			Truncate: new(false), Shift: new(false), Logprobs: c.logprobs, TopLogprobs: top,
		}, reply.add)
	} else {
		var messages []api.Message
		for _, m := range c.messages() {
			messages = append(messages, api.Message{Role: m.Role, Content: m.Content})
		}
		err = o.client.Chat(ctx, &api.ChatRequest{
			Model: o.sentName, Messages: messages, Format: c.schema, Options: options, Think: think,
			Truncate: new(false), Shift: new(false), Logprobs: c.logprobs, TopLogprobs: top,
		}, reply.addChat)
	}
	reply.result.text, reply.result.thinking = reply.text.String(), reply.thinking.String()
	return reply.result, err
}

// An ollamaReply gathers the pieces of a stream.
type ollamaReply struct {
	model          string
	text, thinking strings.Builder
	result         completion
	progress       func(text, thinking string)
}

func (r *ollamaReply) addChat(piece api.ChatResponse) error {
	return r.add(api.GenerateResponse{
		Response: piece.Message.Content, Thinking: piece.Message.Thinking, Logprobs: piece.Logprobs,
		RemoteHost: piece.RemoteHost, Done: piece.Done, DoneReason: piece.DoneReason, Metrics: piece.Metrics,
	})
}

func (r *ollamaReply) add(piece api.GenerateResponse) error {
	if piece.RemoteHost != "" {
		return unusable(remoteError(r.model))
	}
	r.text.WriteString(piece.Response)
	r.thinking.WriteString(piece.Thinking)
	if r.text.Len()+r.thinking.Len() > maxBody {
		return errLooping
	}
	if r.progress != nil {
		r.progress(r.text.String(), r.thinking.String())
	}
	for _, entry := range piece.Logprobs {
		t := token{Text: entry.Token, Logprob: entry.Logprob}
		for _, other := range entry.TopLogprobs {
			t.Top = append(t.Top, token{Text: other.Token, Logprob: other.Logprob})
		}
		r.result.tokens = append(r.result.tokens, t)
	}
	if piece.Done {
		r.result.finishReason = piece.DoneReason
		r.result.promptTokens, r.result.outputTokens = piece.PromptEvalCount, piece.EvalCount
		if cached := piece.PromptEvalCachedCount; cached != nil {
			r.result.cachedTokens = *cached
		}
	}
	return nil
}

func (o *ollama) vocabulary(ctx context.Context) (vocabulary, error) {
	var shown struct {
		Info vocabulary `json:"model_info"`
	}
	if err := o.fetch(ctx, "api/show", api.ShowRequest{Model: o.sentName, Verbose: true}, &shown); err != nil {
		return vocabulary{}, fmt.Errorf("read the vocabulary: %w", err)
	}
	return shown.Info, nil
}
