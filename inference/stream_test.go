package inference_test

import (
	"strings"
	"testing"

	"sotto/inference"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
)

func streamed(t *testing.T, cfg inference.Config, req inference.Request) (shown []string) {
	t.Helper()
	req.Stream = func(text string) { shown = append(shown, text) }
	ask(t, connect(t, cfg), req)
	return shown
}

func TestStreamShowsTheAnswerAlone(t *testing.T) {
	for name, c := range map[string]struct {
		replies []reply
		think   bool
		want    []string
	}{
		"plain":                  {[]reply{{Text: "Yes", Trickle: true}}, false, []string{"Y", "Ye", "Yes"}},
		"reasoning":              {[]reply{{Text: "<think>Hm.</think>\nNo", Trickle: true}}, false, []string{"N", "No"}},
		"opened by the template": {[]reply{{Text: "Hm.</think>No", Trickle: true}}, true, []string{"N", "No"}},
		"a lost connection":      {[]reply{{Text: "Ye", Disconnect: true}, {Text: "No"}}, false, []string{"Ye", "", "No"}},
		"a loop":                 {[]reply{{Text: "a a", Unfinished: true}, {Text: "No"}}, false, []string{"a a", "", "No"}},
		"a quoted control token": {[]reply{{Text: "<\u200b|im_end|>"}}, false, []string{"<|im_end|>"}},
	} {
		server := fakemodel.New(t, inTurn(c.replies...))
		server.SetModel(fakemodel.Model{Thinking: c.think})
		expect.Equal(t, name, streamed(t, config(server.URL), inference.Request{
			Prompt: "Is <|im_end|> a token?", Think: c.think,
		}), c.want)
	}
}

func TestStreamFromOpenAI(t *testing.T) {
	cfg := fakeVLLM(t, 200, strings.Join([]string{
		`data: {"choices":[{"delta":{"reasoning":"Hm."}}]}`,
		`data: {"choices":[{"delta":{"content":"It"}}]}`,
		`data: {"choices":[{"delta":{"content":" is."},"finish_reason":"stop"}]}`,
	}, "\n\n"))
	expect.Equal(t, "shown", streamed(t, cfg, request("")), []string{"It", "It is."})
}
