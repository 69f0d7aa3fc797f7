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
	t, step := &m.theme, m.walk.Steps[i]
	state := " "
	switch {
	case step.Purpose != "":
		state = t.good.Render("✓")
	case m.visits[i].tried:
		state = t.bad.Render("✗")
	case m.running != nil && m.running.step == i:
		state = t.accent.Render(m.spinner.View())
	}
	mark, style := " ", t.plain
	if i == m.cursor {
		mark, style = selectedMark, t.label
	}
	left := fmt.Sprintf(" %s %s %s", style.Render(fmt.Sprintf("%s %*d", mark, len(strconv.Itoa(len(m.visits))), i+1)),
		state, style.Render(render.Plain(step.Title)))
	if step.Purpose != "" {
		left += "  " + t.faint.Render(render.Plain(step.Purpose))
	}
	return spread(left, fmt.Sprintf(" %s %s", fit(m.badge(step), 4),
		t.faint.Render(fit(render.Plain(string(step.Role)), 11))), m.sheet.width)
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
	for _, flag := range m.walk.Flags {
		w.field(" ", w.warning.Bold(true), "Look at", w.plain, flag)
	}
	for _, fixed := range []bool{false, true} {
		group := slices.DeleteFunc(slices.Clone(m.walk.Comments), func(c walk.Fix) bool {
			return (c.State == fixrecord.Fixed) != fixed
		})
		if len(group) == 0 {
			continue
		}
		w.gap()
		w.hang(" ", w.label, fmt.Sprintf("%s (%d)", map[bool]string{false: "To discuss", true: "Fixed"}[fixed], len(group)))
		for _, work := range group {
			w.work(work)
			w.detail("Steps", m.stepsFor(work.Comment))
			w.detail("Link", work.Comment.URL)
		}
	}
	return w.rows
}

func (m *model) stepsFor(c fixrecord.Comment) string {
	var numbers []string
	for i, step := range m.walk.Steps {
		if slices.ContainsFunc(step.Answers, func(w walk.Fix) bool { return w.Comment.ID == c.ID }) {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	return strings.Join(numbers, ", ")
}

func (m *model) writeHelp() []string {
	w := m.writer(m.width)
	for _, b := range m.bindings() {
		w.field(" ", w.label, b.label, w.plain, b.help)
	}
	w.gap()
	w.hang(" ", w.faint, fmt.Sprintf("Beside the code, %s marks a finding and %s the selected one.", findingMark,
		selectedMark))
	return w.rows
}
