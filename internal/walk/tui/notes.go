package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"sotto/internal/render"
	"sotto/internal/walk"
	"sotto/models"
)

// writeNotes returns all that is said of the step, and the rows that its selected item spans.
func (m *model) writeNotes(width int, spaced bool) (rows []string, from, to int) {
	w := m.writer(width)
	m.writeExplanation(w, spaced)
	for _, fix := range m.walkthrough.Steps[m.step].Answers {
		w.fix(fix)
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
		if h := m.queuedTaskFor(it); h != nil && h.Refused != nil {
			reason := strings.TrimSuffix(h.Refused.Error(), ".")
			w.paragraph("   ", w.bad, "Cannot fix: "+reason+". The advice is printed when you quit.")
		} else if h != nil && h.checked {
			w.paragraph("   ", w.good, "✓ Queued for sotto fix at "+location(h.Path, h.Line))
		}
		if i == selected {
			from, to = start, len(w.rows)
		}
	}
	return w.rows, from, to
}

func (m *model) writeExplanation(w *writer, spaced bool) {
	e, here := m.walkthrough.Steps[m.step].Explanation, m.steps[m.step]
	switch {
	case e.Purpose != "":
		for _, field := range [][2]string{{"Purpose", e.Purpose}, {"Approach", e.Approach}, {"Impact", e.Impact}} {
			if spaced && field[1] != "" {
				w.gap()
			}
			w.field(" ", w.label, field[0], w.plain, field[1])
		}
	case !here.tried && m.priorityOf(m.running) == answering:
		w.paragraph(" ", w.faint, "The explanation comes after the answer.")
	case !here.tried:
		w.paragraph(" "+w.accent.Render(m.spinner.View())+" ", w.faint, "Explaining this step…")
	case here.failure != nil:
		w.paragraph(" ", w.bad, "Not explained: "+here.failure.Error())
		w.paragraph(" ", w.faint, "Press r to try again.")
	default:
		w.paragraph(" ", w.warning, "Not explained: "+cmp.Or(e.Unexplained, "the model said nothing."))
	}
}

// writeWarnings says at each step that findings may be missing, and at the first what concerns the whole change.
func (m *model) writeWarnings(w *writer) {
	if r := m.review; r.problem != "" {
		w.gap()
		w.field(" ", w.warning.Bold(true), "Review", w.warning, r.problem+" (r retries): "+strings.TrimSuffix(r.why, ".")+".")
	}
	if m.step != 0 {
		return
	}
	for _, warning := range slices.Concat(m.walkthrough.Warnings, m.review.warnings) {
		w.gap()
		w.field(" ", w.warning.Bold(true), "Warning", w.plain, warning)
	}
}

func (w *writer) finding(f models.Finding, selected bool) {
	mark := findingMark
	if selected {
		mark = selectedMark
	}
	label := fmt.Sprintf("%s %-*s", mark, labelWidth, render.Plain(string(f.Severity)))
	w.paragraph(" "+w.severity(f.Severity).Render(label), w.bold, f.Title)
	facts := []string{location(f.Path, f.StartLine), f.Category, fmt.Sprint("confidence ", f.Confidence)}
	facts = slices.DeleteFunc(facts, func(s string) bool { return s == "" })
	w.field("   ", w.faint, "", w.faint, strings.Join(facts, " · "))
	w.detail("Evidence", f.Evidence)
	w.detail("Fix", f.Fix)
	for line := range strings.Lines(strings.TrimRightFunc(f.Suggestion, unicode.IsSpace)) {
		w.code(strings.TrimSuffix(line, "\n"))
	}
}

func (w *writer) exchange(e *exchange, selected bool, spinner string) {
	mark, question := "?", e.Question
	if selected {
		mark = selectedMark
	}
	if e.wholeChange {
		question += " (the whole change)"
	}
	w.paragraph(" "+w.label.Render(mark)+" ", w.bold, question)
	for _, look := range e.Read {
		w.paragraph("   "+w.faint.Render("↳ "), w.faint, look)
	}
	w.answer(e.Answer)
	switch {
	case !e.finished:
		w.paragraph("   "+w.accent.Render(spinner)+" ", w.faint, "Answering… esc cancels")
	case errors.Is(e.failure, errCancelled):
		w.paragraph("   ", w.warning, "Cancelled. Press r to ask again.")
	case e.failure != nil:
		w.paragraph("   ", w.bad, "Not answered: "+e.failure.Error())
		w.paragraph("   ", w.faint, "Press r to ask again.")
	case !e.Complete:
		w.paragraph("   ", w.warning, "The answer was cut off at its limit.")
	}
	if e.Removed > 0 {
		w.paragraph("   ", w.warning, "sotto removed "+render.Count(e.Removed, "citation")+
			" of lines that do not exist, so check what is said.")
	}
}

// fix tells what sotto fix did about a comment.
func (w *writer) fix(fix walk.Fix) {
	c := fix.Comment
	from := cmp.Or(location(c.Path, c.Line), "comment "+c.ID)
	state := w.state(fix.State)
	if c.Author != "" {
		from += ", from " + c.Author
	}
	if !fix.Recorded {
		from += " (as its commit claims)"
		state = w.warning.Bold(true)
	} else if fix.Commit != "" && len(fix.Read) == 0 {
		fix.Read = []string{"only the code that it was given"}
	}
	w.gap()
	w.paragraph(" "+state.Render(fmt.Sprintf("%-*s ", labelWidth+1, render.Plain(string(fix.State)))), w.bold, from)
	w.detail("Comment", c.Text)
	w.detail("Why", fix.Detail)
	w.detail("Read", fix.Read...)
	w.detail("Ran", fix.Ran...)
	w.detail("Result", fix.Result)
	w.detail("Commit", fmt.Sprintf("%.10s", fix.Commit))
}
