package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sotto/inference"
)

// questionTimeout allows for reading a large model from a slow disk.
const questionTimeout = 5 * time.Minute

// askQuestion asks a question of the kind that the judge does. That loads the model with a review's options.
func (s *server) askQuestion(ctx context.Context, client *inference.Client) Check {
	ctx, cancel := context.WithTimeout(ctx, questionTimeout)
	defer cancel()
	answer, err := client.Ask(ctx, inference.Request{
		Prompt:    `Is 2 + 2 equal to 4? Answer in JSON, as {"correct": true} or {"correct": false}.`,
		Schema:    []byte(`{"type":"object","properties":{"correct":{"type":"boolean"}},"required":["correct"]}`),
		Choices:   []string{"true", "false"},
		MaxTokens: 32,
	})
	who := fmt.Sprintf("%s at %s", client.Info().Model, s.base)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return topicModel.fault(fmt.Sprintf("%s did not answer a short question in %v",
			who, questionTimeout), "try again when the server is idle, or choose a smaller model")
	case errors.Is(err, inference.ErrBadAnswer), errors.Is(err, inference.ErrOverflow):
		return topicModel.warning(fmt.Sprintf("%s runs, but did not keep to a schema: %v",
			who, err), "upgrade the server, or choose another model")
	case err != nil:
		return failure(topicModel, err)
	case answer.Probabilities == nil:
		return topicModel.warning(who+" answers, but without token probabilities, so its scores are coarse",
			"use a server that returns logprobs, as llama-server and Ollama from 0.12.11 do; "+
				"if this one does, choose another model")
	}
	return topicModel.ok("%s answers, with token probabilities", who)
}
