package inference_test

import (
	"context"
	"encoding/json"
	"fmt"

	"sotto/inference"
	"sotto/internal/testbed/fakemodel"
)

func Example() {
	// A stand-in for Ollama, so that the example runs anywhere.
	ollama := fakemodel.Start(func(fakemodel.Call) fakemodel.Reply {
		return fakemodel.Reply{Text: "true", Probabilities: map[string]float64{"true": 0.6, "True": 0.12, "false": 0.08}}
	})
	defer ollama.Close()

	ctx := context.Background()
	client, err := inference.Connect(ctx, inference.Config{URLs: []string{ollama.URL}, Model: "qwen3.5:9b"})
	if err != nil {
		fmt.Println(err)
		return
	}
	answer, err := client.Ask(ctx, inference.Request{
		System:    "Has this code a bug? Answer true or false.",
		Prompt:    "func last(s []int) int { return s[len(s)] }",
		Schema:    json.RawMessage(`{"type":"boolean"}`),
		Choices:   []string{"true", "false"},
		MaxTokens: 8,
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%s, with probability %.2f\n", answer.Text, answer.Probabilities["true"])
	// Output: true, with probability 0.90
}
