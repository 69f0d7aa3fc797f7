package tui

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"sotto/internal/fixrecord"
	"sotto/internal/walk"
	"sotto/models"
)

// A queuedTask is a task, and the item that it was made from.
type queuedTask struct {
	Task
	item    string
	checked bool
}

func (m *model) queuedTaskFor(it item) *queuedTask {
	if i := slices.IndexFunc(m.tasks, func(h *queuedTask) bool { return h.item == it.id() }); i >= 0 {
		return m.tasks[i]
	}
	return nil
}

func (m *model) removeTask(item string) {
	m.tasks = slices.DeleteFunc(m.tasks, func(h *queuedTask) bool { return h.item == item })
}

func (m *model) countQueued() (n int) {
	for _, h := range m.tasks {
		if h.checked && h.Refused == nil {
			n++
		}
	}
	return n
}

// distinctTasks lists the tasks, without those that ask for the same thing twice.
func (m *model) distinctTasks() (tasks []Task) {
	for _, h := range m.tasks {
		if !slices.ContainsFunc(tasks, func(t Task) bool { return t.ID == h.ID }) {
			tasks = append(tasks, h.Task)
		}
	}
	return tasks
}

// queueFix queues the selected item for sotto fix.
func (m *model) queueFix() {
	it, index := m.selection()
	if index < 0 {
		m.notify("There is no advice here to fix. Ask a question with a, or go to a finding with ].")
		return
	} else if e := it.exchange; e != nil && (!e.finished || e.failure != nil) {
		m.notify("Only a finished answer can be handed to sotto fix.")
		return
	}
	h := m.queuedTaskFor(it)
	if h == nil {
		h = &queuedTask{Task: Task{Comment: commentFor(it, m.walkthrough.Steps[m.step])}, item: it.id()}
		m.tasks = append(m.tasks, h)
	}
	comment := h.Comment
	m.startAction(func() error { return m.opts.CanFix(m.ctx, comment) }, func(err error) {
		h.checked, h.Refused = true, err
		if err != nil {
			m.warn("Cannot fix: %v", err)
		} else if slices.Contains(m.tasks, h) {
			m.notify("Queued. sotto fix runs when you quit with q, on a new branch. u takes it back.")
		}
	})
}

func (m *model) unqueueFix() {
	if it, _ := m.selection(); m.queuedTaskFor(it) == nil {
		m.notify("The selected finding or answer is not queued.")
	} else {
		m.removeTask(it.id())
		m.notify("Taken out of the queue.")
	}
}

func commentFor(it item, step walk.Step) fixrecord.Comment {
	c := fixrecord.Comment{Author: "sotto", Finding: true}
	if it.finding != nil {
		c = fixrecord.FromFinding(*it.finding)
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
		if e.wholeChange || slices.ContainsFunc(step.Hunks, within) {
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
