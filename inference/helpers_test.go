package inference_test

import (
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"sotto/inference"
	"sotto/internal/testbed/fakemodel"
)

const (
	booleanSchema = `{"type":"boolean"}`
	objectSchema  = `{"type":"object","properties":{"why":{"type":"string","maxLength":40},"bug":{"type":"boolean"}},` +
		`"required":["why","bug"]}`
)

type (
	call  = fakemodel.Call
	reply = fakemodel.Reply
)

// inTurn gives each reply once, and then keeps to the last.
func inTurn(replies ...reply) func(call) reply {
	var n atomic.Int64
	return func(call) reply { return replies[min(int(n.Add(1)), len(replies))-1] }
}

func config(urls ...string) inference.Config {
	return inference.WithQuickRetries(inference.Config{URLs: urls, Model: "m"})
}

func connect(t testing.TB, cfg inference.Config) *inference.Client {
	t.Helper()
	client, err := inference.Connect(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func request(schema string) inference.Request {
	return inference.Request{
		System: "Be brief.", Prompt: "Is the sky blue?", Schema: json.RawMessage(schema), MaxTokens: 8, Seed: 7,
	}
}

func ask(t testing.TB, client *inference.Client, req inference.Request) inference.Answer {
	t.Helper()
	answer, err := client.Ask(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func wantError(t *testing.T, err, kind error, advice string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), advice) {
		t.Fatalf("got the error %v; want %q with %q", err, kind, advice)
	}
}

func wantWarning(t *testing.T, client *inference.Client, part string) {
	t.Helper()
	if warnings := client.Info().Warnings; !strings.Contains(strings.Join(warnings, "\n"), part) {
		t.Errorf("no warning has %q: %q", part, warnings)
	}
}
