package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"sotto/internal/render"
)

// View implements tea.Model.
func (m *model) View() tea.View {
	if m.tooSmall() {
		rows := wrap("The window is too small. q quits.", m.width)
		return tea.View{AltScreen: true, Content: strings.Join(rows[:min(len(rows), max(m.height, 0))], "\n")}
	}
	rows := slices.Concat([]string{m.header()}, m.body(), m.footer())
	for i, row := range rows {
		rows[i] = fitWidth(row, m.width)
	}
	view := tea.View{AltScreen: true, Content: strings.Join(rows, "\n")}
	if m.input.open {
		_, column := m.input.view(&m.theme, m.width)
		view.Cursor = tea.NewCursor(column, m.height-2)
	}
	return view
}

func (m *model) body() []string {
	if m.page != stepPage {
		return m.draw(&m.fullPage, string(m.page), "")
	}
	step := m.walkthrough.Steps[m.step]
	diff := m.draw(&m.diff, render.Plain(step.Title), m.theme.faint.Render(render.Plain(string(step.Role))))
	notes := m.draw(&m.notes, "Explanation", m.badge(step))
	switch {
	case m.zoomed && m.focus == &m.diff:
		return diff
	case m.zoomed:
		return notes
	case !m.wide():
		return append(diff, notes...)
	}
	divider := "┬"
	for i := range diff {
		diff[i] += m.theme.faint.Render(divider) + notes[i]
		divider = "│"
	}
	return diff
}

// draw returns a pane's title and rows. The pane that the keys scroll has a heavy rule.
func (m *model) draw(p *pane, title, subtitle string) []string {
	line, rule, style := "─", m.theme.faint, m.theme.bold
	if p == m.scrolled() {
		line, rule, style = "━", m.theme.accent, m.theme.label
	}
	more := ""
	if p.top > 0 {
		more += fmt.Sprintf(" ↑%d", p.top)
	}
	if below := p.length - p.top - p.height; below > 0 {
		more += fmt.Sprintf(" ↓%d", below)
	}
	if more != "" {
		more += " "
	}
	if ansi.StringWidth(subtitle) > 0 && p.width >= 2*minWidth {
		subtitle += " "
	} else {
		subtitle = ""
	}
	left := rule.Render(
		line,
	) + " " + style.Render(
		truncateLeft(title, p.width-ansi.StringWidth(subtitle+more)-5),
	) + " " + subtitle
	left += rule.Render(strings.Repeat(line, max(p.width-ansi.StringWidth(left+more)-1, 0)))
	rows := []string{fitWidth(left+more+rule.Render(line), p.width)}
	for i := p.top; i < p.top+p.height; i++ {
		row := ""
		if i < p.length {
			row = p.row(i)
		}
		rows = append(rows, fitWidth(row, p.width))
	}
	return rows
}

func (m *model) header() string {
	t := &m.theme
	right := "  " + m.reviewStatus() + " "
	if n := m.countQueued(); n > 0 {
		right = "  " + t.good.Render(fmt.Sprint(n, " to fix")) + right
	}
	place := t.label.Reverse(true).Render(fmt.Sprintf(" %d/%d ", m.step+1, len(m.steps)))
	return place + justify(" "+t.bold.Render(cmp.Or(render.Plain(m.walkthrough.Title), "sotto walk")), right,
		m.width-ansi.StringWidth(place))
}

func (m *model) reviewStatus() string {
	t := &m.theme
	found := 0
	for _, step := range m.walkthrough.Steps {
		found += len(step.Findings)
	}
	switch {
	case m.priorityOf(m.running) == reviewing:
		return t.accent.Render(m.spinner.View()) + t.faint.Render(" reviewing")
	case m.review.due:
		return t.faint.Render("review waiting")
	case m.review.problem != "" && found > 0:
		return t.warning.Render(render.Count(found, "finding") + ", review " + m.review.problem)
	case m.review.problem != "":
		return t.warning.Render("review " + m.review.problem)
	case found > 0:
		return t.warning.Render(render.Count(found, "finding"))
	case m.opts.Review == nil:
		return t.faint.Render("not reviewed")
	}
	return t.faint.Render("no findings")
}
