package inference_test

import (
	"io"
	"net/http"
	"testing"
)

// fixedBodies gives a fixed body for each path.
func fixedBodies(bodies map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if body, ok := bodies[r.URL.Path]; ok {
			_, _ = io.WriteString(w, body)
		} else {
			http.NotFound(w, r)
		}
	}
}

func TestCachedTokensAreTheServersOwnCount(t *testing.T) {
	t.Parallel()
	ollama := func(counts string) map[string]string {
		return map[string]string{
			"/api/version": `{"version":"0.40.4"}`, "/api/tags": `{"models":[{"name":"m:latest"}]}`, "/api/show": `{}`,
			"/api/chat": `{"message":{"content":"true"},"done":true,"done_reason":"stop","prompt_eval_count":30` + counts + "}",
		}
	}
	openAI := func(counts string) map[string]string {
		return map[string]string{
			"/v1/models": `{"data":[{"id":"m"}]}`,
			"/v1/chat/completions": `data: {"choices":[{"delta":{"content":"true"},"finish_reason":"stop"}]}` + "\n\n" +
				`data: {"usage":{"prompt_tokens":30` + counts + "}\n\ndata: [DONE]\n",
		}
	}
	for name, c := range map[string]struct {
		bodies map[string]string
		want   int
	}{
		"Ollama":               {ollama(`,"prompt_eval_cached_count":20`), 20},
		"older Ollama":         {ollama(""), 0},
		"more than the prompt": {ollama(`,"prompt_eval_cached_count":99`), 30},
		"vLLM":                 {openAI(`,"prompt_tokens_details":{"cached_tokens":16}}`), 16},
		"vLLM with no details": {openAI(`,"prompt_tokens_details":null}`), 0},
		"older llama-server":   {openAI(`},"timings":{"cache_n":12,"prompt_n":18}`), 12},
	} {
		usage := ask(t, connect(t, config(serve(t, fixedBodies(c.bodies)))), request(booleanSchema)).Usage
		if usage.PromptTokens != 30 || usage.CachedTokens != c.want {
			t.Errorf("%s: got %+v, want %d of 30 cached", name, usage, c.want)
		}
	}
}
