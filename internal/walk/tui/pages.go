package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sotto/internal/fixrecord"
	"sotto/internal/render"
	"sotto/internal/walk"
)

// listRow draws a step in the list of them.
func (m *model) listRow(i int) string {
	t, step := &m.theme, m.walkthrough.Steps[i]
	state := " "
	switch {
	case step.Purpose != "":
		state = t.good.Render("✓")
	case m.steps[i].tried:
		state = t.bad.Render("✗")
	case m.running != nil && m.running.step == i:
		state = t.accent.Render(m.spinner.View())
	}
	mark, style := " ", t.plain
	if i == m.cursor {
		mark, style = selectedMark, t.label
	}
	number := fmt.Sprintf("%s %*d", mark, len(strconv.Itoa(len(m.steps))), i+1)
	left := " " + style.Render(number) + " " + state + " " + style.Render(render.Plain(step.Title))
	if step.Purpose != "" {
		left += "  " + t.faint.Render(render.Plain(step.Purpose))
	}
	right := " " + fitWidth(m.badge(step), 4) + " " + t.faint.Render(fitWidth(render.Plain(string(step.Role)), 11))
	return justify(left, right, m.fullPage.width)
}

// badge counts a step's findings, in the colour of the gravest.
func (m *model) badge(step walk.Step) string {
	if len(step.Findings) == 0 {
		return ""
	}
	gravest := step.Findings[0].Severity
	for _, f := range step.Findings {
		if f.Severity.AtLeast(gravest) {
			gravest = f.Severity
		}
	}
	return m.theme.severity(gravest).Render(fmt.Sprint(findingMark, " ", len(step.Findings)))
}

// writeComments puts first the comments that still need a person.
func (m *model) writeComments() []string {
	w := m.writer(m.width)
	for _, flag := range m.walkthrough.Flags {
		w.field(" ", w.warning.Bold(true), "Look at", w.plain, flag)
	}
	isFixed := func(f walk.Fix) bool { return f.State == fixrecord.Fixed }
	isOpen := func(f walk.Fix) bool { return !isFixed(f) }
	m.writeFixes(w, "To discuss", slices.DeleteFunc(slices.Clone(m.walkthrough.Comments), isFixed))
	m.writeFixes(w, "Fixed", slices.DeleteFunc(slices.Clone(m.walkthrough.Comments), isOpen))
	return w.rows
}

func (m *model) writeFixes(w *writer, title string, fixes []walk.Fix) {
	if len(fixes) > 0 {
		w.gap()
		w.paragraph(" ", w.label, fmt.Sprintf("%s (%d)", title, len(fixes)))
	}
	for _, fix := range fixes {
		var steps []string
		for i, step := range m.walkthrough.Steps {
			if slices.ContainsFunc(step.Answers, func(f walk.Fix) bool { return f.Comment.ID == fix.Comment.ID }) {
				steps = append(steps, strconv.Itoa(i+1))
			}
		}
		w.fix(fix)
		w.detail("Steps", strings.Join(steps, ", "))
		w.detail("Link", fix.Comment.URL)
	}
}

func (m *model) writeHelp() []string {
	w := m.writer(m.width)
	for _, b := range m.bindings() {
		w.field(" ", w.label, b.label, w.plain, b.help)
	}
	w.gap()
	w.paragraph(" ", w.faint, "Beside the code, "+findingMark+" marks a finding and "+selectedMark+" the selected one.")
	return w.rows
}
