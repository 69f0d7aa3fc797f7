package chunker

import (
	"iter"
	"math"
	"slices"

	"sotto/models"
)

// allContext is as much context as a lineTable has.
const allContext = math.MaxInt32

// A view says how much surrounds the changed lines of a chunk.
type view struct {
	// function is the most rows that a function may have and be shown whole.
	function int
	// context is the lines on either side of any other change.
	context int
	// bare leaves out the rows that name sections.
	bare bool
}

// A window is the rows of one hunk of a chunk.
type window struct {
	span
	section string
}

// windows yields the hunks that show a span of t.changed. They never take in a
// changed row from outside it.
func (t *lineTable) windows(changes span, v view) iter.Seq[window] {
	return func(yield func(window) bool) {
		var w window
		for _, i := range t.changed[changes.from:changes.to] {
			next := t.around(i, v)
			if w.len() > 0 && t.rows[i].hunk == t.rows[w.from].hunk && next.from <= w.to {
				w.to = max(w.to, next.to)
				continue
			}
			if w.len() > 0 && !yield(w) {
				return
			}
			w = window{span: next}
			if !v.bare {
				w.section = t.section(i, next.from)
			}
		}
		if w.len() > 0 {
			yield(w)
		}
	}
}

// around returns a changed row with its context, which stops at other changes.
func (t *lineTable) around(i int, v view) span {
	before, after := v.context, v.context
	if f := t.rows[i].function; f.len() > 0 && f.len() <= v.function {
		before, after = i-f.from, f.to-1-i
	}
	isContext := func(j int) bool {
		return j >= 0 && j < len(t.rows) && t.rows[j].Kind == models.LineContext && t.rows[j].hunk == t.rows[i].hunk
	}
	rows := span{i, i + 1}
	for i-rows.from < before && isContext(rows.from-1) {
		rows.from--
	}
	for rows.to-i <= after && isContext(rows.to) {
		rows.to++
	}
	return rows
}

// section returns the heading of the code around row i, or "" if a window that starts at row top shows it anyway.
func (t *lineTable) section(i, top int) string {
	switch r := t.rows[i]; {
	case r.heading >= top, r.heading == noHeading:
		return ""
	case r.heading >= 0:
		return prefix(t.rows[r.heading].Text, maxSectionBytes)
	default:
		return t.sections[r.hunk]
	}
}

// cost returns the tokens that the changes take in a view, without notes. It stops counting past limit.
func (t *lineTable) cost(changes span, v view, limit int) int {
	total, first := 0, true
	for w := range t.windows(changes, v) {
		total += t.openingCost(first, w.section)
		first = false
		for i := w.from; i < w.to; i++ {
			total += t.rowCost(i)
			if total > limit {
				return total
			}
		}
	}
	return total
}

func (t *lineTable) chunk(changes span, v view) Chunk {
	c := Chunk{display: t.display}
	for w := range t.windows(changes, v) {
		c.Hunks = append(c.Hunks, models.Hunk{Section: w.section, Lines: diffOrder(t.rows[w.from:w.to])})
	}
	c.Tokens = t.cost(changes, v, math.MaxInt) + t.display.cost(t.display.notesOn(c.Hunks)...)
	c.Shortened = slices.ContainsFunc(t.changed[changes.from:changes.to], func(i int) bool {
		_, cut := t.display.cuts[cutKey(t.rows[i].Line)]
		return cut
	})
	return c
}

// diffOrder returns the rows' lines with the removed ones first in each run of
// changes, as a diff has them.
func diffOrder(rows []tableRow) []models.Line {
	lines := make([]models.Line, 0, len(rows))
	var added []models.Line
	for _, r := range rows {
		switch r.Kind {
		case models.LineAdded:
			added = append(added, r.Line)
		case models.LineRemoved:
			if len(added) > 0 {
				r.Number = added[0].Number
			}
			lines = append(lines, r.Line)
		default:
			lines = append(append(lines, added...), r.Line)
			added = added[:0]
		}
	}
	return append(lines, added...)
}
