package tui

import (
	"slices"

	"sotto/models"
)

const (
	// sideBySide is the least width at which the panes stand beside each other.
	sideBySide = 120
	// A smaller window than this shows only a plea for room.
	leastWidth, leastHeight = 30, 8
)

// A pane is a window on some rows. Its height leaves out its title.
type pane struct {
	top, width, height int
	length             int
	row                func(i int) string
}

// fill gives a pane its rows, and keeps its top within them.
func (p *pane) fill(length int, row func(int) string) {
	p.length, p.row, p.top = length, row, max(min(p.top, length-p.height), 0)
}

func (p *pane) fillWith(rows []string) {
	p.fill(len(rows), func(i int) string { return rows[i] })
}

// reveal scrolls no further than it must to show some rows, or their start if they do not fit.
func (p *pane) reveal(from, to int) {
	p.top = max(min(max(p.top, to-p.height), from, p.length-p.height), 0)
}

// A drawing says what a listing was made for.
type drawing struct{ step, width int }

type layout struct {
	width, height int
	// sheet holds any page but a step.
	diff, notes, sheet pane
	focus              *pane
	zoomed             bool
	// following keeps the end of an answer in sight, and revealing asks once for the selected item to be.
	following, revealing bool
	listing              listing
	drawn                drawing
}

func (l *layout) tiny() bool { return l.width < leastWidth || l.height < leastHeight }
func (l *layout) wide() bool { return l.width >= sideBySide && !l.zoomed }

// arrange sizes and fills the panes, for View to draw.
func (m *model) arrange() {
	if m.tiny() {
		return
	}
	room := m.height - len(m.footer()) - 2 // The header, and a pane's title.
	m.sheet.width, m.sheet.height = m.width, room
	switch m.page {
	case stepPage:
		m.arrangeStep(room)
	case listPage:
		m.sheet.fill(len(m.visits), m.listRow)
		m.sheet.reveal(m.cursor, m.cursor+1)
	case commentsPage:
		m.sheet.fillWith(m.writeComments())
	case helpPage:
		m.sheet.fillWith(m.writeHelp())
	}
}

func (m *model) arrangeStep(room int) {
	m.diff.width, m.notes.width, m.diff.height, m.notes.height = m.width, m.width, room, room
	if m.wide() {
		m.notes.width = min(m.width*2/5, widestProse)
		m.diff.width = m.width - m.notes.width - 1
	}
	arrived := m.drawn.step != m.step || m.drawn.width == 0
	if now := (drawing{m.step, m.diff.width}); now != m.drawn {
		m.drawn, m.listing = now, newListing(m.walk.Steps[m.step].Hunks, m.diff.width)
	}
	rows, from, to := m.writeNotes(m.notes.width, m.wide() || m.zoomed)
	if !m.wide() && !m.zoomed { // Each pane has about half, and lends what it does not need.
		room--
		m.diff.height = max(min(len(m.listing.rows), max(room*9/20, room-max(len(rows), room/3))), 1)
		m.notes.height = room - m.diff.height
	}
	if arrived { // A short pane should not be spent on the lines before the change.
		first := slices.IndexFunc(m.listing.rows, func(r codeRow) bool { return r.line.Kind != models.LineContext })
		m.diff.top = min(first-1, 2*leastHeight-m.diff.height)
	}
	m.diff.fill(len(m.listing.rows), m.codeRow)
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
		if i := slices.IndexFunc(m.listing.rows, func(r codeRow) bool { return r.within(*it.finding) }); i >= 0 {
			m.diff.reveal(i-m.diff.height/3, i+m.diff.height/2+1)
		}
	}
}
