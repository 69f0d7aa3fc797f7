//go:build real

package doctor

import (
	"testing"

	"sotto/internal/testbed/realmodel"
)

func TestRealOllama(t *testing.T) {
	o := options(t, realmodel.Ollama(t))
	o.Settings.Model, o.Settings.ContextWindow, o.Settings.DeepModel = realmodel.Name, 16384, "absent"
	loading := o.Loading
	o.Loading = nil
	missing := "^fault model: .*=> run `sotto model pull absent`"
	wantChecks(t, Examine(t.Context(), o).Checks, missing, `^ok server: Ollama \d`, "^skipped gpu: .* is not loaded",
		"^warning model: the context window is 8192 tokens, not 16384", "^warning calibration: distilgpt2 is not calibrated")
	o.Loading = loading
	wantChecks(t, Examine(t.Context(), o).Checks, missing, "^ok model: .* answers, with token probabilities",
		`^ok gpu: distilgpt2 .* takes \d+ MB with a window of 8192`)
}

func TestRealLlamaServer(t *testing.T) {
	o := options(t, realmodel.LlamaServer(t))
	o.Settings.Model = realmodel.Name
	wantChecks(
		t,
		Examine(t.Context(), o).Checks,
		"^ok server: an OpenAI-compatible",
		"^ok model: .* a window of 4096 tokens",
		"^ok model: .* answers, with token probabilities",
	)
}
