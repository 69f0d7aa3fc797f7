package inference_test

import (
	"strings"
	"testing"

	"sotto/inference"
	"sotto/internal/testbed/fakemodel"
)

func TestTheVocabularyIsUsedUntilTheServerDisagrees(t *testing.T) {
	server := fakemodel.New(t, inTurn(reply{Text: "true", PromptTokens: 1020}, reply{Text: "true", PromptTokens: 1500}))
	server.SetModel(fakemodel.Model{Info: map[string]any{
		"tokenizer.ggml.model": "gpt2", "tokenizer.ggml.pre": "qwen2", "tokenizer.ggml.tokens": []string{
			"a", "b", "Ġ",
			"ab", "Ġab",
		},
	}})
	client := connect(t, config(server.URL))

	req := request(booleanSchema)
	req.System, req.Prompt = "", strings.Repeat(" ab", 9000)
	if got, err := client.Ask(t.Context(), req); got.Usage.Calls != 0 {
		t.Errorf("a prompt past the window was sent: %v", err)
	} else {
		wantError(t, err, inference.ErrOverflow, "9000 tokens")
	}

	req.Prompt = strings.Repeat(" ab", 1000)
	for _, want := range []int{1000, 1400} {
		ask(t, client, req)
		if got := client.Count(req.Prompt); got != want {
			t.Errorf("counted %d, want %d", got, want)
		}
	}
}
