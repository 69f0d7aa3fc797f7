package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sotto/internal/render"
	"sotto/internal/walk"
	"sotto/models"
)

// writeNotes returns all that is said of the step, and the rows that its selected item spans.
func (m *model) writeNotes(width int, roomy bool) (rows []string, from, to int) {
	w := m.writer(width)
	m.writeExplanation(w, roomy)
	for _, work := range m.walk.Steps[m.step].Answers {
		w.work(work)
	}
	m.writeWarnings(w)
	_, selected := m.selection()
	for i, it := range m.items(m.step) {
		w.gap()
		start := len(w.rows)
		if it.finding != nil {
			w.finding(*it.finding, i == selected)
		} else {
			w.exchange(it.exchange, i == selected, m.spinner.View())
		}
		if h := m.handoverOf(it); h != nil && h.Refused != nil {
			w.hang("   ", w.bad, fmt.Sprintf("Cannot fix: %s. The advice is printed when you quit.",
				strings.TrimSuffix(h.Refused.Error(), ".")))
		} else if h != nil && h.checked {
			w.hang("   ", w.good, "✓ Queued for sotto fix at "+location(h.Path, h.Line))
		}
		if i == selected {
			from, to = start, len(w.rows)
		}
	}
	return w.rows, from, to
}

func (m *model) writeExplanation(w *writer, roomy bool) {
	e, here := m.walk.Steps[m.step].Explanation, m.visits[m.step]
	switch {
	case e.Purpose != "":
		for _, field := range [][2]string{{"Purpose", e.Purpose}, {"Approach", e.Approach}, {"Impact", e.Impact}} {
			if roomy && field[1] != "" {
				w.gap()
			}
			w.field(" ", w.label, field[0], w.plain, field[1])
		}
	case !here.tried && m.urgencyOf(m.running) == answering:
		w.hang(" ", w.faint, "The explanation comes after the answer.")
	case !here.tried:
		w.hang(" "+w.accent.Render(m.spinner.View())+" ", w.faint, "Explaining this step…")
	case here.failure != nil:
		w.hang(" ", w.bad, "Not explained: "+here.failure.Error())
		w.hang(" ", w.faint, "Press r to try again.")
	default:
		w.hang(" ", w.warning, "Not explained: "+cmp.Or(e.Unexplained, "the model said nothing."))
	}
}

// writeWarnings says at each step that findings may be missing, and at the first what concerns the whole.
func (m *model) writeWarnings(w *writer) {
	if r := m.review; r.trouble != "" {
		w.gap()
		w.field(" ", w.warning.Bold(true), "Review", w.warning, fmt.Sprintf("%s (r retries): %s.", r.trouble,
			strings.TrimSuffix(r.why, ".")))
	}
	if m.step != 0 {
		return
	}
	for _, warning := range slices.Concat(m.walk.Warnings, m.review.warnings) {
		w.gap()
		w.field(" ", w.warning.Bold(true), "Warning", w.plain, warning)
	}
}

func (w *writer) finding(f models.Finding, selected bool) {
	mark := findingMark
	if selected {
		mark = selectedMark
	}
	w.hang(" "+w.severity(f.Severity).Render(fmt.Sprintf("%s %-*s", mark, labelWidth, render.Plain(string(f.Severity)))),
		w.bold, f.Title)
	facts := []string{location(f.Path, f.StartLine), f.Category, fmt.Sprint("confidence ", f.Confidence)}
	w.field("   ", w.faint, "", w.faint, strings.Join(slices.DeleteFunc(facts, func(s string) bool { return s == "" }),
		" · "))
	w.detail("Evidence", f.Evidence)
	w.detail("Fix", f.Fix)
	if f.Suggestion != "" {
		w.answer(walk.Answer{Text: "```\n" + f.Suggestion})
	}
}

func (w *writer) exchange(e *exchange, selected bool, spinner string) {
	mark, question := "?", e.Question
	if selected {
		mark = selectedMark
	}
	if e.whole {
		question += " (the whole change)"
	}
	w.hang(" "+w.label.Render(mark)+" ", w.bold, question)
	for _, look := range e.Read {
		w.hang("   "+w.faint.Render("↳ "), w.faint, look)
	}
	w.answer(e.Answer)
	switch {
	case !e.finished:
		w.hang("   "+w.accent.Render(spinner)+" ", w.faint, "Answering… esc cancels")
	case errors.Is(e.failure, errCancelled):
		w.hang("   ", w.warning, "Cancelled. Press r to ask again.")
	case e.failure != nil:
		w.hang("   ", w.bad, "Not answered: "+e.failure.Error())
		w.hang("   ", w.faint, "Press r to ask again.")
	case !e.Complete:
		w.hang("   ", w.warning, "The answer was cut off at its limit.")
	}
	if e.Removed > 0 {
		w.hang("   ", w.warning, "sotto removed "+count(e.Removed, "citation")+
			" of lines that do not exist, so check what is said.")
	}
}

// work tells what sotto fix did about a comment.
func (w *writer) work(work walk.Fix) {
	c := work.Comment
	from, state := cmp.Or(location(c.Path, c.Line), "comment "+c.ID), w.state(work.State)
	if c.Author != "" {
		from += ", from " + c.Author
	}
	if !work.Recorded {
		from, state = from+" (as its commit claims)", w.warning.Bold(true)
	} else if work.Commit != "" && len(work.Read) == 0 {
		work.Read = []string{"only the code that it was given"}
	}
	w.gap()
	w.hang(" "+state.Render(fmt.Sprintf("%-*s ", labelWidth+1, render.Plain(string(work.State)))), w.bold, from)
	w.detail("Comment", c.Text)
	w.detail("Why", work.Detail)
	w.detail("Read", work.Read...)
	w.detail("Ran", work.Ran...)
	w.detail("Result", work.Result)
	w.detail("Commit", fmt.Sprintf("%.10s", work.Commit))
}
