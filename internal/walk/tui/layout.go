package tui

import (
	"slices"

	"sotto/models"
)

const (
	// sideBySideWidth is the least width at which the panes stand beside each other.
	sideBySideWidth = 120
	// A smaller window than this shows only a message that says so.
	minWidth, minHeight = 30, 8
)

// A pane is a window on some rows. Its height leaves out its title.
type pane struct {
	top, width, height int
	length             int
	row                func(i int) string
}

// fill gives a pane its rows, and keeps its top within them.
func (p *pane) fill(length int, row func(int) string) {
	p.length, p.row = length, row
	p.top = max(min(p.top, length-p.height), 0)
}

func (p *pane) fillWith(rows []string) { p.fill(len(rows), func(i int) string { return rows[i] }) }

// reveal scrolls no further than it must to show some rows, or their start if they do not fit.
func (p *pane) reveal(from, to int) {
	p.top = max(min(max(p.top, to-p.height), from, p.length-p.height), 0)
}

type layout struct {
	width, height int
	// fullPage holds any page but a step.
	diff, notes, fullPage pane
	focus                 *pane
	zoomed                bool
	// following keeps the end of an answer in sight, and revealing scrolls once to the selected item.
	following, revealing bool
	diffLayout           diffLayout
}

func (l *layout) tooSmall() bool { return l.width < minWidth || l.height < minHeight }
func (l *layout) wide() bool     { return l.width >= sideBySideWidth && !l.zoomed }

// arrange sizes and fills the panes, for View to draw.
func (m *model) arrange() {
	if m.tooSmall() {
		return
	}
	room := m.height - len(m.footer()) - 2 // The header, and a pane's title.
	m.fullPage.width, m.fullPage.height = m.width, room
	switch m.page {
	case stepPage:
		m.arrangeStep(room)
	case listPage:
		m.fullPage.fill(len(m.steps), m.listRow)
		m.fullPage.reveal(m.cursor, m.cursor+1)
	case commentsPage:
		m.fullPage.fillWith(m.writeComments())
	case helpPage:
		m.fullPage.fillWith(m.writeHelp())
	}
}

func (m *model) arrangeStep(room int) {
	m.diff.width, m.notes.width = m.width, m.width
	m.diff.height, m.notes.height = room, room
	if m.wide() {
		m.notes.width = min(m.width*2/5, maxProseWidth)
		m.diff.width = m.width - m.notes.width - 1
	}
	arrived := m.diffLayout.step != m.step || m.diffLayout.width == 0
	if arrived || m.diffLayout.width != m.diff.width {
		m.diffLayout = newDiffLayout(m.walkthrough.Steps[m.step].Hunks, m.diff.width)
		m.diffLayout.step = m.step
	}
	rows, from, to := m.writeNotes(m.notes.width, m.wide() || m.zoomed)
	if !m.wide() && !m.zoomed { // Each pane has about half, and leaves the other what it does not need.
		room--
		m.diff.height = max(min(len(m.diffLayout.rows), max(room*9/20, room-max(len(rows), room/3))), 1)
		m.notes.height = room - m.diff.height
	}
	if arrived { // A short pane should not be spent on the lines before the change.
		first := slices.IndexFunc(m.diffLayout.rows, func(r codeRow) bool { return r.line.Kind != models.LineContext })
		m.diff.top = min(first-1, 2*minHeight-m.diff.height)
	}
	m.diff.fill(len(m.diffLayout.rows), m.codeRow)
	m.notes.fillWith(rows)
	if m.following {
		m.notes.reveal(len(rows), len(rows))
	}
	if !m.revealing {
		return
	}
	m.revealing = false
	m.notes.reveal(from, to)
	if it, _ := m.selection(); it.finding != nil {
		if i := slices.IndexFunc(m.diffLayout.rows, func(r codeRow) bool { return r.within(*it.finding) }); i >= 0 {
			m.diff.reveal(i-m.diff.height/3, i+m.diff.height/2+1)
		}
	}
}
