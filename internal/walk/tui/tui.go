// Package tui is the interactive terminal of sotto walk.
//
// All state belongs to one model, which only Bubble Tea's loop touches. Slow work
// runs in goroutines, and comes back to the loop as events. Text from the change
// or a language model passes through package render before it is styled.
package tui

import (
	"context"
	"errors"
	"fmt"
	"io"

	tea "charm.land/bubbletea/v2"

	"sotto/internal/fixrecord"
	"sotto/internal/walk"
	"sotto/models"
)

// A Guide is what the screen needs of a walk.Guide. It must be safe for concurrent use.
type Guide interface {
	// Walkthrough returns a copy, whose list of steps the caller may change.
	Walkthrough() walk.Walkthrough
	Explain(ctx context.Context, step int) (walk.Explanation, error)
	Ask(ctx context.Context, q walk.Question) (walk.Answer, error)
	SetFindings(findings []models.Finding)
}

// Options connects the screen to the rest of sotto.
type Options struct {
	Color bool
	// Review may be nil. It is cancelled and called again whenever the reader needs the model.
	Review func(context.Context) (models.Report, error)
	// Dismiss rejects a finding for good.
	Dismiss func(context.Context, models.Finding) error
	// CanFix says why sotto fix could not work on a task, or returns nil.
	CanFix func(context.Context, fixrecord.Comment) error
}

// A Task is advice that the reader handed to sotto fix.
type Task struct {
	fixrecord.Comment
	// Refused is the error from CanFix.
	Refused error
}

// Run shows a walk until the reader quits. Even with an error it returns the tasks,
// once the terminal is restored and all that it started has ended.
func Run(ctx context.Context, out io.Writer, guide Guide, opts Options) ([]Task, error) {
	if len(guide.Walkthrough().Steps) == 0 {
		_, err := fmt.Fprintln(out, "There is no change to walk through.")
		return nil, err
	}
	work, stop := context.WithCancel(ctx)
	m := newModel(work, guide, opts)
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithOutput(out), tea.WithoutSignalHandler())
	m.send = program.Send
	_, err := program.Run()
	stop()
	m.workers.Wait()
	switch {
	case err != nil:
		err = fmt.Errorf("run the terminal: %w; --format markdown needs none", err)
	case m.interrupted:
		err = errors.New("interrupted")
	}
	return m.distinctTasks(), err
}
