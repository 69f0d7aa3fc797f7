package tui

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"sotto/internal/fixrecord"
	"sotto/internal/walk"
	"sotto/models"
)

// A handover is a task, and the item that it was made from.
type handover struct {
	Task
	item    string
	checked bool
}

func (m *model) handoverOf(it item) *handover {
	if i := slices.IndexFunc(m.tasks, func(h *handover) bool { return h.item == it.id() }); i >= 0 {
		return m.tasks[i]
	}
	return nil
}

func (m *model) drop(item string) {
	m.tasks = slices.DeleteFunc(m.tasks, func(h *handover) bool { return h.item == item })
}

func (m *model) queued() (n int) {
	for _, h := range m.tasks {
		if h.checked && h.Refused == nil {
			n++
		}
	}
	return n
}

// handed lists the tasks, without those that ask for the same thing twice.
func (m *model) handed() (tasks []Task) {
	for _, h := range m.tasks {
		if !slices.ContainsFunc(tasks, func(t Task) bool { return t.ID == h.ID }) {
			tasks = append(tasks, h.Task)
		}
	}
	return tasks
}

// handOver queues the selected item for sotto fix.
func (m *model) handOver() {
	it, index := m.selection()
	if index < 0 {
		m.tell("There is no advice here to fix. Ask a question with a, or go to a finding with ].")
		return
	} else if e := it.exchange; e != nil && (!e.finished || e.failure != nil) {
		m.tell("Only a finished answer can be handed to sotto fix.")
		return
	}
	h := m.handoverOf(it)
	if h == nil {
		h = &handover{Task: Task{Comment: commentFor(it, m.walk.Steps[m.step])}, item: it.id()}
		m.tasks = append(m.tasks, h)
	}
	comment := h.Comment
	m.errand(func() error { return m.opts.CanFix(m.ctx, comment) }, func(err error) {
		if h.checked, h.Refused = true, err; err != nil {
			m.warn("Cannot fix: %v", err)
		} else if slices.Contains(m.tasks, h) {
			m.tell("Queued. sotto fix runs when you quit with q, on a new branch. u takes it back.")
		}
	})
}

func (m *model) takeBack() {
	if it, _ := m.selection(); m.handoverOf(it) == nil {
		m.tell("The selected finding or answer is not queued.")
	} else {
		m.drop(it.id())
		m.tell("Taken out of the queue.")
	}
}

func commentFor(it item, step walk.Step) fixrecord.Comment {
	c := fixrecord.Comment{Author: "sotto", Finding: true}
	if f := it.finding; f != nil {
		c.Path, c.Line, c.Text = f.Path, f.StartLine,
			strings.TrimSpace(strings.Join([]string{f.Title, f.Evidence, f.Fix}, "\n"))
	} else {
		c.Path, c.Line = placeOf(it.exchange, step)
		// The advice goes first, since a long comment is cut from its end.
		c.Text = fmt.Sprintf("%s\n\nThis advice answers the question: %s", it.exchange.Text, it.exchange.Question)
	}
	c.ID = fmt.Sprintf("walk:%.8x", sha256.Sum256(fmt.Append(nil, c.Path, c.Line, c.Text)))
	return c
}

// placeOf is the first line that an answer cites within its subject, or else the step's first change.
func placeOf(e *exchange, step walk.Step) (path string, line int) {
	for _, c := range e.Citations {
		within := func(h walk.Hunk) bool { return h.Path == c.Path && h.StartLine <= c.Line && c.Line <= h.EndLine }
		if e.whole || slices.ContainsFunc(step.Hunks, within) {
			return c.Path, c.Line
		}
	}
	if len(step.Hunks) == 0 {
		return "", 0
	}
	h := step.Hunks[0]
	if i := slices.IndexFunc(h.Lines, func(l models.Line) bool { return l.Kind != models.LineContext }); i >= 0 {
		return h.Path, h.Lines[i].Number
	}
	return h.Path, h.StartLine
}
