package inference_test

import (
	"fmt"
	"net/http"
	"testing"

	"sotto/inference"
)

// fakeVLLM answers every call with one status and body, in the shapes that vLLM documents.
func fakeVLLM(t *testing.T, status int, body string) inference.Config {
	return config(serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v1/models":
			fmt.Fprint(w, `{"data":[{"id":"m","owned_by":"vllm","max_model_len":2048}]}`)
		case "/v1/chat/completions":
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		default:
			http.NotFound(w, r)
		}
	}) + "/v1")
}

func TestOpenAIStream(t *testing.T) {
	cfg := fakeVLLM(t, 200, `: ping

data: {"choices":[{"delta":{"reasoning":"Hm."},"logprobs":null}]}

data: {"choices":[{"delta":{"content":"true"},"finish_reason":"stop"}]}

data: {"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":3}}

data: [DONE]
`)
	client := connect(t, cfg)
	if info := client.Info(); info.API != "openai" || info.Window != 2048 || info.Digest == "" {
		t.Errorf("got %+v", info)
	}
	if got := ask(t, client, request(booleanSchema)); got.Text != "true" || got.Usage.PromptTokens != 9 ||
		got.Usage.OutputTokens != 3 {
		t.Errorf("got %+v", got)
	}
	cfg.Model = "other"
	_, err := inference.Connect(t.Context(), cfg)
	wantError(t, err, inference.ErrNoModel, "[m]")
}

func TestOpenAIFailures(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		kind   error
	}{
		{400, `{"object":"error","message":"This model's maximum context length is 2048 tokens."}`, inference.ErrOverflow},
		{200, `data: {"error":{"message":"the request exceeds the context size"}}`, inference.ErrOverflow},
		{200, `data: {"choices":[{"delta":{"content":"tr"},"finish_reason":"length"}]}`, inference.ErrOverflow},
		{200, `data: {"choices":[{"delta":{"content":"true"}}]}`, inference.ErrBadAnswer},
	} {
		_, err := connect(t, fakeVLLM(t, c.status, c.body)).Ask(t.Context(), request(booleanSchema))
		wantError(t, err, c.kind, "")
	}
}
