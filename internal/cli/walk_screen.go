package cli

import (
	"context"
	"io"
	"slices"
	"sync"

	"sotto/internal/config"
	"sotto/internal/pipeline/target"
	"sotto/internal/walk"
	"sotto/internal/walk/tui"
	"sotto/models"
)

// walkScreen shows a walk in the terminal, and then fixes what the reader handed over. findings may be nil.
func (a *app) walkScreen(
	ctx context.Context, s config.Settings, t *target.Target, g *walk.Guide,
	findings func(context.Context) (models.Report, error),
) error {
	release := a.holdMessages()
	fixer := walkFixer{s, t}
	tasks, err := tui.Run(ctx, a.stdout, g, tui.Options{
		Color: a.textOptions().Color, Review: findings, CanFix: fixer.check,
		Dismiss: func(ctx context.Context, f models.Finding) error { return a.dismiss(ctx, s, t, f) },
	})
	release()
	comments := a.sayAdvice(tasks, err == nil)
	if err != nil || len(comments) == 0 {
		return err
	}
	return a.fixAdvice(ctx, fixer, comments)
}

// holdMessages keeps standard error from writing over the screen. Until release is called, progress is dropped and
// messages are collected. release then prints each message once, as a review that is retried repeats its own.
func (a *app) holdMessages() (release func()) {
	stderr, held := a.stderr, &heldMessages{}
	a.stderr, a.held = io.Discard, held
	return func() {
		a.stderr, a.held = stderr, nil
		for _, message := range held.messages {
			a.say("%s", message)
		}
	}
}

// heldMessages collects distinct messages in order. It is safe for concurrent use.
type heldMessages struct {
	mu       sync.Mutex
	messages []string
}

func (h *heldMessages) add(message string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Contains(h.messages, message) {
		h.messages = append(h.messages, message)
	}
}
