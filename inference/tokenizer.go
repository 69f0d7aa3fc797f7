package inference

import (
	"context"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"
)

const (
	vocabularyTimeout = 15 * time.Second
	templateTokens    = 128 // what a chat template may add to a prompt
	minCheckedTokens  = 256 // tokens; in a shorter prompt the template hides any difference
)

// A tokenizer counts a model's tokens, and escapes its control tokens in a prompt.
type tokenizer struct {
	escaper  *strings.Replacer
	exact    atomic.Pointer[counter] // nil if the vocabulary is unusable, or proved wrong
	estimate *Estimator
}

// Count returns the number of tokens in a text: by the model's own vocabulary
// where the server gives one and agrees with its counts, and otherwise as an
// [Estimator] does. The first use fetches the vocabulary. The chat template's
// own tokens are not included.
func (c *Client) Count(text string) int {
	t := c.tokenizer()
	if strings.ContainsAny(text, "<[") {
		text = t.escapeControl(text)
	}
	if exact := t.exact.Load(); exact != nil {
		return exact.count(text)
	}
	return t.estimate.Count(text)
}

func (c *Client) loadTokenizer() *tokenizer {
	ctx, cancel := context.WithTimeout(context.Background(), vocabularyTimeout)
	defer cancel()
	var v vocabulary
	for _, b := range c.pool.backends() {
		var err error
		if v, err = b.vocabulary(ctx); err == nil {
			break
		}
		c.cfg.Logger.Debug("no vocabulary from a server", "error", err)
	}
	t := &tokenizer{escaper: newEscaper(v.control()), estimate: NewEstimator()}
	exact, err := v.counter()
	if err != nil {
		c.cfg.Logger.Debug("estimating token counts", "reason", err)
	}
	t.exact.Store(exact)
	return t
}

// awaitTokenizer returns early if ctx ends. The loading goes on, because other calls need it too.
func (c *Client) awaitTokenizer(ctx context.Context) (*tokenizer, error) {
	loaded := make(chan *tokenizer, 1)
	go func() { loaded <- c.tokenizer() }()
	select {
	case t := <-loaded:
		return t, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// exactCount returns 0 without the model's vocabulary.
func (t *tokenizer) exactCount(system, prompt string) int {
	if exact := t.exact.Load(); exact != nil {
		return exact.count(system) + exact.count(prompt)
	}
	return 0
}

// checkPromptCount compares the server's count with ours. Far fewer tokens
// means that it cut the prompt though told not to; a smaller difference, that
// our reading of the vocabulary is wrong.
func (q *question) checkPromptCount(reply completion) error {
	seen := reply.promptTokens
	if seen == 0 {
		return nil
	}
	farBelow := func(expected int) bool { return expected >= minCheckedTokens && seen < expected*6/10 }
	cut := farBelow(q.counted)
	if q.counted == 0 {
		// Vocabularies differ severalfold outside ASCII and on runs, so two cautious guesses must agree.
		text := q.call.system + q.call.prompt
		cut = farBelow(asciiBytes(text)/4) && farBelow(q.tokenizer.estimate.counter().count(text))
	}
	if cut {
		return errorf(ErrOverflow,
			"the server read only %d tokens of the prompt; set --context-window to what it really allows", seen)
	}
	// After thinking, Ollama counts the thoughts as prompt.
	if q.counted >= minCheckedTokens && !reply.thought() &&
		(seen < q.counted*9/10 || seen > q.counted*11/10+templateTokens) {
		if q.tokenizer.exact.Swap(nil) != nil {
			q.client.cfg.Logger.Warn(
				"the server counts tokens differently; estimating from now on",
				"ours",
				q.counted,
				"server",
				seen,
			)
		}
	}
	return nil
}

func asciiBytes(text string) int {
	n := 0
	for i := range len(text) {
		if text[i] < utf8.RuneSelf {
			n++
		}
	}
	return n
}
