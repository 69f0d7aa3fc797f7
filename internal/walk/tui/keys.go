package tui

import (
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"
)

// A binding is some keys, what they do, and how the help says so.
type binding struct {
	keys        []string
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
	keys := func(keys ...string) []string { return keys }
	plain := func(do func()) func(string) { return func(string) { do() } }
	open := func(p page) func(string) { return func(string) { m.open(p) } }
	return []binding{
		{keys("n", "right", "l", "p", "left", "h"), "n p  → ←", "Next or previous step", false, func(k string) {
			m.goTo(m.step + direction(k))
		}},
		{keys("j", "down", "k", "up"), "j k  ↓ ↑", "Scroll by a line", true, func(k string) { m.scroll(direction(k)) }},
		{keys("space", "pgdown", "b", "pgup"), "space b", "Scroll by a page; PgDn and PgUp do too", true, func(k string) {
			m.scroll(direction(k) * max(m.scrolled().height-1, 1))
		}},
		{keys("g", "home", "G", "end"), "g G", "Go to the top or the bottom", true, func(k string) {
			m.scroll(direction(k) * math.MaxInt32 / 2)
		}},
		{keys("tab", "shift+tab"), "tab", "Scroll the other pane", false, plain(m.switchPane)},
		{keys("z"), "z", "Give the pane the whole window, or go back", false, plain(func() { m.zoomed = !m.zoomed })},
		{keys("s"), "s", "List the steps; enter goes to one", true, open(listPage)},
		{keys("c"), "c", "On a fix branch, each comment's state and the points to discuss", true, open(commentsPage)},
		{keys("a", "A"), "a A", "Ask about this step, or about the whole change", false, func(k string) {
			m.box.open, m.box.whole = true, k == "A"
		}},
		{keys("]", "["), "] [", "Select the next or previous finding or answer", false, func(k string) {
			m.selectNext(direction(k))
		}},
		{keys("f"), "f", "Hand the selection to sotto fix, which runs when you quit", false, plain(m.handOver)},
		{keys("u"), "u", "Take it back from sotto fix", false, plain(m.takeBack)},
		{keys("d"), "d", "Dismiss the selected finding for good; `sotto learned` undoes it", false, plain(m.dismiss)},
		{keys("r"), "r", "Retry a failed explanation, answer or review", false, plain(m.retry)},
		{keys("esc"), "esc", "Go back, or cancel the answer", true, plain(m.back)},
		{keys("?"), "?", "This help", true, open(helpPage)},
		{keys("q"), "q", "Quit, and run the queued fixes", true, plain(func() { m.quitting = true })},
		{nil, "ctrl+c", "Quit at once; queued advice is printed, and not run", true, nil},
	}
}

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	m.notice = notice{}
	switch key := msg.String(); {
	case key == "ctrl+c":
		m.interrupted = true
	case key == "ctrl+z":
		return tea.Suspend
	case m.box.open:
		m.pressInBox(msg)
	case key == "enter" && m.page == listPage:
		m.goTo(m.cursor)
	default:
		for _, b := range m.bindings() {
			if slices.Contains(b.keys, key) && (b.anywhere || m.page == stepPage) {
				b.do(key)
				break
			}
		}
	}
	return nil
}

func (m *model) pressInBox(msg tea.KeyPressMsg) {
	switch key := msg.String(); key {
	case "enter":
		m.submit()
	case "esc":
		m.box.open = false
	case "up", "down":
		m.scroll(direction(key))
	default:
		if msg.Text == "" {
			m.box.edit(key)
		}
		m.typeIn(msg.Text)
	}
}

// open shows a page, or leaves it if it is showing.
func (m *model) open(p page) {
	switch {
	case p == m.page:
		m.page = stepPage
	case p == commentsPage && len(m.walk.Comments) == 0:
		m.tell("Only a branch that sotto fix made has comments to list.")
	default:
		m.page, m.cursor, m.sheet.top = p, m.step, 0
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
	return &m.sheet
}

func (m *model) scroll(by int) {
	p := m.scrolled()
	if m.page == listPage {
		m.cursor = min(max(m.cursor+by, 0), len(m.visits)-1)
		return
	}
	if p.top += by; p == &m.notes {
		m.following = len(m.visits[m.step].talk) > 0 && p.top >= p.length-p.height
	}
}
