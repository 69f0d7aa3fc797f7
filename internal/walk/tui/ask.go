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
	sent     walk.Question
	whole    bool
	finished bool
	failure  error
}

func (m *model) typeIn(text string) {
	if m.box.open && !m.box.insert(text) {
		m.warn("A question may have %d characters.", walk.MaxQuestionLength)
	}
}

// submit leaves the question in the box if it cannot be asked yet.
func (m *model) submit() {
	text := strings.TrimSpace(string(m.box.text))
	if text != "" && m.asking != nil {
		m.warn("An answer is still coming. Wait for it, or press esc twice to cancel it.")
		return
	} else if text != "" {
		m.ask(text, m.box.whole)
	}
	m.box = box{}
}

func (m *model) ask(text string, whole bool) {
	here := &m.visits[m.step]
	e := &exchange{Answer: walk.Answer{Question: text}, sent: walk.Question{Text: text, Step: m.step}, whole: whole}
	if whole {
		e.sent.Step = -1
	}
	for _, earlier := range here.talk {
		if earlier.failure == nil {
			e.sent.Earlier = append(e.sent.Earlier, earlier.Answer)
		}
	}
	here.talk = append(here.talk, e)
	m.asking, m.selected, m.focus, m.following = e, item{exchange: e}.id(), &m.notes, true
}

func (m *model) answer(ctx context.Context, e *exchange) event {
	unlessOver := func(change func()) event {
		return func() {
			if !e.finished {
				change()
			}
		}
	}
	q := e.sent
	q.OnLook = func(look string) { m.send(unlessOver(func() { e.Read = append(e.Read, look) })) }
	q.OnText = func(text string) { m.send(unlessOver(func() { e.Text = text })) }
	got, err := m.guide.Ask(ctx, q)
	return unlessOver(func() {
		if e.finished, e.failure, m.asking = true, err, nil; err == nil {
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
	m.asking.finished, m.asking.failure = true, errCancelled
	m.asking = nil
}
