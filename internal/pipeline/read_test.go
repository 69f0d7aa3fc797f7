package pipeline_test

import (
	"context"
	"strings"
	"testing"

	"sotto/forge"
	"sotto/inference"
	"sotto/internal/pipeline"
	"sotto/internal/testbed/expect"
)

// A shrinkingModel loses its first call, and with it half of its window.
type shrinkingModel struct {
	*model
	window int
}

func (m *shrinkingModel) Info() inference.Info {
	return inference.Info{Model: "fake", Window: m.window}
}

func (m *shrinkingModel) Ask(ctx context.Context, req inference.Request) (inference.Answer, error) {
	if m.window > 8192 {
		m.window /= 2
		return inference.Answer{Usage: inference.Usage{PromptTokens: 100}}, inference.ErrUnavailable
	}
	return m.model.Ask(ctx, req)
}

func TestAReviewStartsAgainWithAWindowThatShrank(t *testing.T) {
	p := onGitHub(t, files{"a.py": "limit = 1\n"})
	p.adjust = func(req *pipeline.Request) { req.Reviewer.Model = &shrinkingModel{p.model, 16384} }
	report := p.review(forge.StateSuccess).Report
	expect.Equal(t, "tokens of both tries", report.Usage.PromptTokens, 100)
	expect.Contains(t, strings.Join(report.Notices, "\n"), "a window of 16384 tokens, so the window is now 8192")
}
