package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A notice is a message in answer to a key. It is shown until the next key.
type notice struct {
	text string
	bad  bool
}

func (m *model) notify(format string, args ...any) {
	m.notice = notice{text: fmt.Sprintf(format, args...)}
}

func (m *model) warn(format string, args ...any) {
	m.notice = notice{fmt.Sprintf(format, args...), true}
}

// footer returns the notice and the question input, if there are any, and the keys that matter now.
func (m *model) footer() []string {
	w := &writer{theme: &m.theme, width: m.width - 1}
	style := w.plain
	if m.notice.bad {
		style = w.bad
	}
	w.paragraph(" ", style.Bold(true), m.notice.text)
	rows := w.rows[:min(len(w.rows), m.height/minHeight)]
	if m.input.open {
		row, _ := m.input.view(&m.theme, m.width)
		rows = append(rows, row)
	}
	return append(rows, m.hintRow())
}

// hints returns keys, each with a word or two, and the most useful first.
func (m *model) hints() []string {
	switch {
	case m.input.open:
		return []string{"enter ask", "esc close", "↑↓ scroll"}
	case m.page == listPage:
		return []string{"enter go", "↑↓ choose", "esc back"}
	case m.page != stepPage:
		return []string{"esc back", "↑↓ scroll"}
	}
	hints := []string{"←→ step", "a ask"}
	it, _ := m.selection()
	switch {
	case m.asking != nil:
		hints = append(hints, "esc cancel")
	case it.finding != nil:
		hints = append(hints, "] select", "f fix", "d dismiss")
	case it.exchange != nil && it.exchange.failure == nil:
		hints = append(hints, "f fix")
	}
	if len(m.walkthrough.Comments) > 0 {
		hints = append(hints, "c comments")
	}
	return append(hints, "tab pane", "s steps", "↑↓ scroll", "z zoom")
}

func (m *model) hintRow() string {
	show := func(hint string) string {
		key, does, _ := strings.Cut(hint, " ")
		return " " + m.theme.bold.Render(key) + " " + m.theme.faint.Render(does) + " "
	}
	left, right := "", show("? help")+show("q quit")
	if m.input.open {
		right = ""
	} else if m.countQueued() > 0 {
		right = show("? help") + show("q quit and fix")
	}
	for _, hint := range m.hints() {
		if ansi.StringWidth(left+show(hint)+right) > m.width {
			break
		}
		left += show(hint)
	}
	return justify(left, right, m.width)
}
