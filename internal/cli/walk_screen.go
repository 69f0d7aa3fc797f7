package cli

import (
	"context"
	"slices"
	"strings"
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
	stderr, held := a.stderr, &heldMessages{}
	a.stderr = held
	fixer := walkFixer{s, t}
	tasks, err := tui.Run(ctx, a.stdout, g, tui.Options{
		Color: a.textOptions().Color, Review: findings, CanFix: fixer.check,
		Dismiss: func(ctx context.Context, f models.Finding) error { return a.dismiss(ctx, s, t, f) },
	})
	a.stderr = stderr
	for i, message := range held.messages {
		if slices.Index(held.messages, message) == i { // A review that starts again says the same.
			a.say("%s", message)
		}
	}
	comments := a.sayAdvice(tasks, err == nil)
	if err != nil || len(comments) == 0 {
		return err
	}
	return a.fixAdvice(ctx, fixer, comments)
}

// heldMessages stands in for standard error, which would write over the screen. It
// keeps say's messages, which come a line at a time, and drops progress.
type heldMessages struct {
	mu       sync.Mutex
	messages []string
}

func (h *heldMessages) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if message, ok := strings.CutPrefix(string(p), "sotto: "); ok {
		h.messages = append(h.messages, message)
	} else if more, ok := strings.CutPrefix(string(p), "  "); ok && len(h.messages) > 0 {
		h.messages[len(h.messages)-1] += more
	}
	return len(p), nil
}
