package tui

import (
	"math"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// A binding is some keys, what they do, and how the help says so.
type binding struct {
	keys        string // separated by spaces
	label, help string
	// anywhere is true if it works on every page, and not only at a step.
	anywhere bool
	do       func(key string)
}

// direction is 1 for the keys that go on, and -1 for those that go back.
func direction(key string) int {
	if slices.Contains([]string{"p", "left", "h", "k", "up", "pgup", "b", "g", "home", "["}, key) {
		return -1
	}
	return 1
}

func (m *model) bindings() []binding {
	plain := func(do func()) func(string) { return func(string) { do() } }
	open := func(p page) func(string) { return func(string) { m.open(p) } }
	return []binding{
		{"n right l p left h", "n p  → ←", "Next or previous step", false, func(k string) {
			m.goTo(m.step + direction(k))
		}},
		{"j down k up", "j k  ↓ ↑", "Scroll by a line", true, func(k string) { m.scroll(direction(k)) }},
		{"space pgdown b pgup", "space b", "Scroll by a page; PgDn and PgUp do too", true, func(k string) {
			m.scroll(direction(k) * max(m.scrolled().height-1, 1))
		}},
		{"g home G end", "g G", "Go to the top or the bottom", true, func(k string) {
			m.scroll(direction(k) * math.MaxInt32 / 2)
		}},
		{"tab shift+tab", "tab", "Scroll the other pane", false, plain(m.switchPane)},
		{"z", "z", "Give the pane the whole window, or go back", false, plain(func() { m.zoomed = !m.zoomed })},
		{"s", "s", "List the steps; enter goes to one", true, open(listPage)},
		{"c", "c", "On a fix branch, each comment's state and the points to discuss", true, open(commentsPage)},
		{"a A", "a A", "Ask about this step, or about the whole change", false, func(k string) {
			m.input.open, m.input.wholeChange = true, k == "A"
		}},
		{"] [", "] [", "Select the next or previous finding or answer", false, func(k string) {
			m.selectNext(direction(k))
		}},
		{"f", "f", "Hand the selection to sotto fix, which runs when you quit", false, plain(m.queueFix)},
		{"u", "u", "Take it back from sotto fix", false, plain(m.unqueueFix)},
		{"d", "d", "Dismiss the selected finding for good; `sotto learned` undoes it", false, plain(m.dismiss)},
		{"r", "r", "Retry a failed explanation, answer or review", false, plain(m.retry)},
		{"esc", "esc", "Go back, or cancel the answer", true, plain(m.back)},
		{"?", "?", "This help", true, open(helpPage)},
		{"q", "q", "Quit, and run the queued fixes", true, plain(func() { m.quitting = true })},
		{"", "ctrl+c", "Quit at once; queued advice is printed, and not run", true, nil},
	}
}

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	m.notice = notice{}
	switch key := msg.String(); {
	case key == "ctrl+c":
		m.interrupted = true
	case key == "ctrl+z":
		return tea.Suspend
	case m.input.open:
		m.pressInInput(msg)
	case key == "enter" && m.page == listPage:
		m.goTo(m.cursor)
	default:
		for _, b := range m.bindings() {
			if slices.Contains(strings.Fields(b.keys), key) && (b.anywhere || m.page == stepPage) {
				b.do(key)
				break
			}
		}
	}
	return nil
}

func (m *model) pressInInput(msg tea.KeyPressMsg) {
	switch key := msg.String(); key {
	case "enter":
		m.submit()
	case "esc":
		m.input.open = false
	case "up", "down":
		m.scroll(direction(key))
	default:
		if msg.Text == "" {
			m.input.edit(key)
		}
		m.typeIn(msg.Text)
	}
}

// open shows a page, or leaves it if it is showing.
func (m *model) open(p page) {
	switch {
	case p == m.page:
		m.page = stepPage
	case p == commentsPage && len(m.walkthrough.Comments) == 0:
		m.notify("Only a branch that sotto fix made has comments to list.")
	default:
		m.page, m.cursor = p, m.step
		m.fullPage.top = 0
	}
}

func (m *model) back() {
	if m.page == stepPage {
		m.cancelAnswer()
	}
	m.page = stepPage
}

func (m *model) switchPane() {
	if m.focus == &m.diff {
		m.focus = &m.notes
	} else {
		m.focus = &m.diff
	}
}

func (m *model) scrolled() *pane {
	if m.page == stepPage {
		return m.focus
	}
	return &m.fullPage
}

func (m *model) scroll(by int) {
	p := m.scrolled()
	if m.page == listPage {
		m.cursor = min(max(m.cursor+by, 0), len(m.steps)-1)
		return
	}
	p.top += by
	if p == &m.notes {
		m.following = len(m.steps[m.step].exchanges) > 0 && p.top >= p.length-p.height
	}
}
