package chunker

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"sotto/models"
)

// A lineTable holds every known line of a file. Chunks are cut from it.
type lineTable struct {
	rows []tableRow
	// changed holds the index of each added or removed row.
	changed []int
	// sections holds each hunk's Section.
	sections []string
	display  display
	// openingCosts remembers the tokens of gaps and sections.
	openingCosts map[Row]int
}

// These values of tableRow.heading are not the index of a row.
const (
	headingAbove = -1 // the heading is above the hunk, whose Section gives it
	noHeading    = -2 // the row follows the end of a declaration
)

type tableRow struct {
	models.Line
	// hunk is the index of the unbroken run that the row is in.
	hunk int
	// cost is the row's tokens, or 0 until they are counted.
	cost int
	// heading is the row that opens the code around this one, or else
	// headingAbove or noHeading.
	heading int
	// function holds the rows of the function around a changed row, if known.
	function span
}

// A span is the indices from one up to, but not including, another.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

func newLineTable(hunks []models.Hunk, d display) *lineTable {
	size := 0
	for _, h := range hunks {
		size += len(h.Lines)
	}
	t := &lineTable{rows: make([]tableRow, 0, size), display: d, openingCosts: map[Row]int{}}
	for i, h := range hunks {
		t.sections = append(t.sections, h.Section)
		for _, l := range h.Lines {
			if l.Kind != models.LineContext {
				t.changed = append(t.changed, len(t.rows))
			}
			t.rows = append(t.rows, tableRow{Line: l, hunk: i})
		}
	}
	t.findHeadings()
	return t
}

// all spans every index of t.changed.
func (t *lineTable) all() span { return span{0, len(t.changed)} }

func (t *lineTable) findHeadings() {
	heading := headingAbove
	for i := range t.rows {
		r := &t.rows[i]
		if i > 0 && r.hunk != t.rows[i-1].hunk {
			heading = headingAbove
		}
		if r.Kind != models.LineRemoved && isHeading(r.Text) {
			heading = i
		}
		r.heading = heading
		if r.Kind != models.LineRemoved && strings.TrimRight(r.Text, ";\r") == "}" {
			heading = noHeading
		}
	}
}

// isHeading follows git's default rule for the line that names a section.
func isHeading(text string) bool {
	if text == "" {
		return false
	}
	c := text[0]
	return c == '_' || c == '$' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func (t *lineTable) rowCost(i int) int {
	r := &t.rows[i]
	if r.cost == 0 {
		r.cost = t.display.cost(t.display.row(r.Line))
	}
	return r.cost
}

// openingCost returns the tokens of the rows above a hunk.
func (t *lineTable) openingCost(first bool, section string) (total int) {
	for _, row := range hunkOpening(first, section) {
		if _, known := t.openingCosts[row]; !known {
			t.openingCosts[row] = t.display.cost(row)
		}
		total += t.openingCosts[row]
	}
	return total
}

// measure counts the changed rows, on every processor, and shortens those that
// would not fit in room tokens even alone.
func (t *lineTable) measure(ctx context.Context, room int) error {
	const batchSize = 256
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(t.changed, batchSize) {
		group.Go(func() error {
			for _, i := range batch {
				if len(t.rows[i].Text) <= maxLineBytes && ctx.Err() == nil {
					t.rowCost(i)
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, i := range t.changed {
		if r := &t.rows[i]; len(r.Text) > maxLineBytes || r.cost > room {
			t.shorten(r, room)
			if r.cost > room {
				return fmt.Errorf("a budget of %d tokens cannot hold even the start of a line: use a larger context window", room)
			}
		}
	}
	return nil
}

// shorten cuts a row to half the room, so that its neighbours can stay with it.
func (t *lineTable) shorten(r *tableRow, room int) {
	for n := min(shortenedBytes, len(r.Text)/2); ; n /= 2 {
		t.display.cuts[cutKey(r.Line)] = n
		r.cost = t.display.cost(t.display.row(r.Line))
		if r.cost <= room/2 || n == 0 {
			return
		}
	}
}
