package inference_test

import (
	"encoding/json"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
)

// A proxy would hang up on a slow model that sent nothing until it had finished. Ollama streams unless it is told
// not to.
func TestAReplyIsStreamedThoughNobodyWatches(t *testing.T) {
	for _, model := range []fakemodel.Model{{}, {Thinking: true}} {
		server := fakemodel.New(t, inTurn(reply{Text: "true", Trickle: true}))
		server.SetModel(model)
		got := ask(t, connect(t, config(server.URL)), request(booleanSchema))
		call, body := server.Calls()[0], struct{ Stream bool }{true}
		expect.NoError(t, json.Unmarshal(call.Body, &body))
		expect.Equal(t, call.Path, []any{body.Stream, got.Text}, []any{true, "true"})
	}
}
