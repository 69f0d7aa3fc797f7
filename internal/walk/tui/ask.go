package tui

import (
	"context"
	"errors"
	"strings"

	"sotto/internal/walk"
)

var errCancelled = errors.New("cancelled")

// An exchange is a question, and as much of its answer as has come.
type exchange struct {
	walk.Answer
	// sent does not change once the exchange is made.
	sent        walk.Question
	wholeChange bool
	finished    bool
	failure     error
}

func (m *model) typeIn(text string) {
	if m.input.open && !m.input.insert(text) {
		m.warn("A question may have %d characters.", walk.MaxQuestionLength)
	}
}

// submit leaves the question in the input if it cannot be asked yet.
func (m *model) submit() {
	text := strings.TrimSpace(string(m.input.text))
	if text != "" && m.asking != nil {
		m.warn("An answer is still coming. Wait for it, or press esc twice to cancel it.")
		return
	} else if text != "" {
		m.ask(text, m.input.wholeChange)
	}
	m.input = questionInput{}
}

func (m *model) ask(text string, wholeChange bool) {
	here := &m.steps[m.step]
	e := &exchange{
		Answer:      walk.Answer{Question: text},
		sent:        walk.Question{Text: text, Step: m.step},
		wholeChange: wholeChange,
	}
	if wholeChange {
		e.sent.Step = walk.WholeChange
	}
	for _, earlier := range here.exchanges {
		if earlier.failure == nil {
			e.sent.Earlier = append(e.sent.Earlier, earlier.Answer)
		}
	}
	here.exchanges = append(here.exchanges, e)
	m.asking = e
	m.selected = item{exchange: e}.id()
	m.focus, m.following = &m.notes, true
}

func (m *model) answer(ctx context.Context, e *exchange) event {
	unlessFinished := func(change func()) event {
		return func() {
			if !e.finished {
				change()
			}
		}
	}
	q := e.sent
	q.OnLook = func(look string) { m.send(unlessFinished(func() { e.Read = append(e.Read, look) })) }
	q.OnText = func(text string) { m.send(unlessFinished(func() { e.Text = text })) }
	got, err := m.guide.Ask(ctx, q)
	return unlessFinished(func() {
		m.finishAnswer(err)
		if err == nil {
			e.Answer = got
		}
	})
}

func (m *model) cancelAnswer() {
	if m.asking == nil {
		return
	}
	if m.running != nil && m.running.exchange == m.asking {
		m.running.cancel()
	}
	m.finishAnswer(errCancelled)
}

func (m *model) finishAnswer(err error) {
	m.asking.finished, m.asking.failure = true, err
	m.asking = nil
}
