package inference_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"sotto/inference"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
)

// llama-server closes a connection after a streamed answer. This server does so at the worst moment: as the next
// call arrives.
func TestNoCallIsLostToAClosingConnection(t *testing.T) {
	var spent sync.Map
	client := connect(t, config(serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v1/models":
			fmt.Fprint(w, `{"data":[{"id":"m"}]}`)
		case "/v1/chat/completions":
			if _, again := spent.LoadOrStore(r.RemoteAddr, true); again {
				panic(http.ErrAbortHandler)
			}
			fmt.Fprintln(w, `data: {"choices":[{"delta":{"content":"true"},"finish_reason":"stop"}]}`)
		default:
			http.NotFound(w, r)
		}
	})))
	for range 3 {
		expect.Equal(t, "calls", ask(t, client, request(booleanSchema)).Usage.Calls, 1)
	}
}

func TestOnlyATagMakesACloudName(t *testing.T) {
	cfg := config(fakemodel.New(t, inTurn(reply{Text: "true"})).URL)
	cfg.Model = "registry.example:5000/team/point-cloud:9b"
	expect.Equal(t, "model", connect(t, cfg).Info().Model, cfg.Model)
	cfg.Model += "-cloud"
	_, err := inference.Connect(t.Context(), cfg)
	wantError(t, err, inference.ErrRemote, "local model")
}
