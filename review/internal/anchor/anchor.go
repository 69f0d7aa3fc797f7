// Package anchor finds the lines of a diff that a model quoted. It is lenient,
// because small models change quote marks and spacing, join lines, copy the
// gutter, and even correct the bug as they quote it.
package anchor

import (
	"cmp"
	"slices"
	"strings"

	"sotto/models"
)

// A Place is where a quote stands on the new side.
type Place struct {
	Start, End int
	// Code holds the lines from Start to End. It is empty beside a removal that
	// has no line in view on either side.
	Code []string
	// Before holds the removed lines that were quoted, or that Code replaced.
	Before []string
	// Beside is true if the quote was of removed lines that nothing replaced.
	Beside bool
	// Touched is true if a line of the place was added, or borders on a removal.
	Touched bool
	// Quoted is true if the place was found by the quote and not by the hint, and Exact if it holds the whole quote.
	Quoted, Exact bool

	// inferred is true if the quote was not of Code: it was of the old side, or was not found.
	inferred bool
	// above and below are the rest of the hunk's new side.
	above, below []string
}

// Hunk returns the new side of the place's hunk, and the line of that on which the place starts, counted from 1.
func (p Place) Hunk() (lines []string, first int) {
	return slices.Concat(p.above, p.Code, p.below), len(p.above) + 1
}

// A match is a run of one side of a hunk.
type match struct {
	hunk    []models.Line
	rows    []int
	score   float64
	changed bool
	old     bool
	// distance is how many lines it is from the line that the model named.
	distance int
}

// Locate finds a quote. The hint is the line that the model named: it counts the
// hunks' new-side lines from 0, and is negative if there is none. It decides between
// equal matches. If it names an added line, that line is also the place of a quote
// that is not found, or that only resembles unchanged code.
func Locate(hunks []models.Hunk, quote string, hint int) (Place, bool) {
	q := newQuote(quote)
	var best, hinted match
	seen := 0
	for _, h := range hunks {
		position := make([]int, len(h.Lines))
		for i, l := range h.Lines {
			position[i] = seen
			if seen == hint && l.Kind == models.LineAdded && strings.TrimSpace(l.Text) != "" {
				hinted = match{hunk: h.Lines, rows: []int{i}, changed: true}
			}
			if l.Kind != models.LineRemoved {
				seen++
			}
		}
		for _, m := range slices.Concat(matches(h.Lines, q, models.LineAdded), matches(h.Lines, q, models.LineRemoved)) {
			if hint >= 0 {
				m.distance = max(0, position[m.rows[0]]-hint, hint-position[m.rows[len(m.rows)-1]])
			}
			if best.score == 0 || m.compare(best) > 0 {
				best = m
			}
		}
	}
	switch {
	case hinted.changed && !best.changed && best.score < fragmentScore:
		p := hinted.place()
		p.inferred = true
		return p, true
	case best.score == 0:
		return Place{}, false
	}
	p := best.place()
	if best.old {
		p = best.besideRemoval(q)
	}
	p.Quoted, p.Exact = true, best.score >= fragmentScore
	return p, true
}

// matches returns each run of lines that resembles the quote, on the side that
// has lines of this kind. The old side counts only where it has a removed line.
func matches(hunk []models.Line, q quote, kind models.LineKind) []match {
	var side []int
	for i, l := range hunk {
		if (l.Kind == kind || l.Kind == models.LineContext) && strings.TrimSpace(l.Text) != "" {
			side = append(side, i)
		}
	}
	tokens := make([][]string, len(side))
	for i, row := range side {
		tokens[i] = tokenise(hunk[row].Text)
	}
	var found []match
	for from := range side {
		m := match{hunk: hunk, old: kind == models.LineRemoved}
		var run []string
		for to := from; to < min(len(side), from+q.lines+joinedLines) && (to == from || len(run) < q.longest); to++ {
			run = append(run, tokens[to]...)
			m.rows = side[from : to+1]
			m.changed = m.changed || hunk[side[to]].Kind == kind
			m.score = q.score(run)
			if m.score > 0 && (m.changed || !m.old) {
				found = append(found, m)
			}
		}
	}
	return found
}

func (m match) compare(other match) int {
	return cmp.Or(
		cmp.Compare(m.score, other.score),
		cmp.Compare(len(other.rows), len(m.rows)),
		compareBools(m.changed, other.changed),
		compareBools(!m.old, !other.old),
		cmp.Compare(other.distance, m.distance),
	)
}

// compareBools orders true above false.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

func (m match) place() Place {
	from, to := m.rows[0], m.rows[len(m.rows)-1]
	p := Place{Start: m.hunk[from].Number, End: m.hunk[to].Number, Touched: m.changed}
	p.Code = newLines(m.hunk[from : to+1])
	p.above, p.below = newLines(m.hunk[:from]), newLines(m.hunk[to+1:])
	for _, l := range m.hunk[max(0, from-1):min(len(m.hunk), to+2)] {
		p.Touched = p.Touched || l.Kind == models.LineRemoved
	}
	if m.changed {
		from, to = widenToChanges(m.hunk, from, to)
		p.Before = removed(m.hunk[from : to+1])
	}
	return p
}

// besideRemoval places a quote of removed lines: on the most similar of the lines that
// replaced them or, if there are none, on the line after, or else before.
func (m match) besideRemoval(q quote) Place {
	first := m.rows[slices.IndexFunc(m.rows, func(row int) bool { return m.hunk[row].Kind == models.LineRemoved })]
	from, to := widenToChanges(m.hunk, first, first)
	row, best := -1, -1.0
	for i := from; i <= to; i++ {
		if s := q.similarity(tokenise(m.hunk[i].Text)); m.hunk[i].Kind == models.LineAdded && s > best {
			row, best = i, s
		}
	}
	p := Place{Before: removed(m.hunk[first : m.rows[len(m.rows)-1]+1]), Touched: true, Beside: row < 0, inferred: true}
	switch {
	case row >= 0:
	case to+1 < len(m.hunk):
		row = to + 1
	case from > 0:
		row = from - 1
	default: // The line after may be past the end of the file; the one before is not.
		p.Start = max(1, m.hunk[first].Number-1)
		p.End = p.Start
		return p
	}
	p.Start, p.End = m.hunk[row].Number, m.hunk[row].Number
	p.Code = newLines(m.hunk[row : row+1])
	return p
}

// widenToChanges widens a range of rows to the ends of the changes that it starts and ends in.
func widenToChanges(hunk []models.Line, from, to int) (int, int) {
	for from > 0 && hunk[from].Kind != models.LineContext && hunk[from-1].Kind != models.LineContext {
		from--
	}
	for to+1 < len(hunk) && hunk[to].Kind != models.LineContext && hunk[to+1].Kind != models.LineContext {
		to++
	}
	return from, to
}

func removed(lines []models.Line) []string { return texts(lines, models.LineRemoved) }
func newLines(lines []models.Line) []string {
	return texts(lines, models.LineAdded, models.LineContext)
}

// texts returns the text of the lines of some kinds, without carriage returns at their ends.
func texts(lines []models.Line, kinds ...models.LineKind) (found []string) {
	for _, l := range lines {
		if slices.Contains(kinds, l.Kind) {
			found = append(found, strings.TrimSuffix(l.Text, "\r"))
		}
	}
	return found
}
