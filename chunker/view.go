package chunker

import (
	"iter"
	"math"
	"slices"

	"sotto/models"
)

// allContext is as much context as a sheet has.
const allContext = math.MaxInt32

// A view says how much surrounds the changed lines of a chunk.
type view struct {
	// function is the most rows that a function may have and be shown whole.
	function int
	// context is the lines on either side of any other change.
	context int
	// bare leaves out sections.
	bare bool
}

// A window is the rows of one hunk of a chunk.
type window struct {
	span
	section string
}

// windows yields the hunks that show a span of s.changed. They never take in a
// changed row from outside it.
func (s *sheet) windows(changes span, v view) iter.Seq[window] {
	return func(yield func(window) bool) {
		var w window
		for _, i := range s.changed[changes.from:changes.to] {
			next := s.around(i, v)
			if w.len() > 0 && s.rows[i].hunk == s.rows[w.from].hunk && next.from <= w.to {
				w.to = max(w.to, next.to)
				continue
			}
			if w.len() > 0 && !yield(w) {
				return
			}
			w = window{span: next}
			if !v.bare {
				w.section = s.section(i, next.from)
			}
		}
		if w.len() > 0 {
			yield(w)
		}
	}
}

// around returns a changed row with its context, which stops at other changes.
func (s *sheet) around(i int, v view) span {
	before, after := v.context, v.context
	if f := s.rows[i].function; f.len() > 0 && f.len() <= v.function {
		before, after = i-f.from, f.to-1-i
	}
	isContext := func(j int) bool {
		return j >= 0 && j < len(s.rows) && s.rows[j].Kind == models.LineContext && s.rows[j].hunk == s.rows[i].hunk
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

// section names the code around row i, unless a window from row top shows it.
func (s *sheet) section(i, top int) string {
	switch r := s.rows[i]; {
	case r.heading >= top, r.heading == noHeading:
		return ""
	case r.heading >= 0:
		return prefix(s.rows[r.heading].Text, maxSectionBytes)
	default:
		return s.sections[r.hunk]
	}
}

// cost returns the tokens of a view, notes apart. It stops counting past limit.
func (s *sheet) cost(changes span, v view, limit int) int {
	total, gap := 0, ""
	for w := range s.windows(changes, v) {
		total += s.textCost(gap) + s.textCost(sectionLine(w.section))
		gap = gapLine
		for i := w.from; i < w.to; i++ {
			if total += s.rowCost(i); total > limit {
				return total
			}
		}
	}
	return total
}

func (s *sheet) chunk(changes span, v view) Chunk {
	c := Chunk{style: s.style}
	for w := range s.windows(changes, v) {
		c.Hunks = append(c.Hunks, models.Hunk{Section: w.section, Lines: diffOrder(s.rows[w.from:w.to])})
	}
	c.Tokens = s.cost(changes, v, math.MaxInt) + s.style.notesCost(c.Hunks)
	c.Shortened = slices.ContainsFunc(s.changed[changes.from:changes.to], func(i int) bool {
		_, cut := s.style.cuts[cutKey(s.rows[i].Line)]
		return cut
	})
	return c
}

// diffOrder returns the rows' lines with the removed ones first in each run of
// changes, as a diff has them.
func diffOrder(rows []row) []models.Line {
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
