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

// A sheet is every known line of a file, from which chunks are cut.
type sheet struct {
	rows []row
	// changed holds the index of each added or removed row.
	changed []int
	// sections holds each hunk's Section.
	sections []string
	style    style
	// costs remembers the counts of gaps and sections.
	costs map[string]int
}

const (
	headingAbove = -1 // the hunk's Section stands for it
	noHeading    = -2 // the last declaration has ended
)

type row struct {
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

func newSheet(hunks []models.Hunk, st style) *sheet {
	size := 0
	for _, h := range hunks {
		size += len(h.Lines)
	}
	s := &sheet{rows: make([]row, 0, size), style: st, costs: map[string]int{}}
	for i, h := range hunks {
		s.sections = append(s.sections, h.Section)
		for _, l := range h.Lines {
			if l.Kind != models.LineContext {
				s.changed = append(s.changed, len(s.rows))
			}
			s.rows = append(s.rows, row{Line: l, hunk: i})
		}
	}
	s.findHeadings()
	return s
}

// all spans every index of s.changed.
func (s *sheet) all() span { return span{0, len(s.changed)} }

func (s *sheet) findHeadings() {
	heading := headingAbove
	for i := range s.rows {
		r := &s.rows[i]
		if i > 0 && r.hunk != s.rows[i-1].hunk {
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

func (s *sheet) rowCost(i int) int {
	r := &s.rows[i]
	if r.cost == 0 {
		r.cost = s.style.count(s.style.line(r.Line))
	}
	return r.cost
}

func (s *sheet) textCost(text string) int {
	cost, ok := s.costs[text]
	if !ok {
		cost = s.style.count(text)
		s.costs[text] = cost
	}
	return cost
}

// measure counts the changed rows, on every processor, and shortens those that
// would not fit in room tokens even alone.
func (s *sheet) measure(ctx context.Context, room int) error {
	const batchSize = 256
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(s.changed, batchSize) {
		group.Go(func() error {
			for _, i := range batch {
				if len(s.rows[i].Text) <= maxLineBytes && ctx.Err() == nil {
					s.rowCost(i)
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, i := range s.changed {
		if r := &s.rows[i]; len(r.Text) > maxLineBytes || r.cost > room {
			if s.shorten(r, room); r.cost > room {
				return fmt.Errorf("a budget of %d tokens cannot hold even the start of a line: use a larger context window", room)
			}
		}
	}
	return nil
}

// shorten cuts a row to half the room, so that its neighbours can stay with it.
func (s *sheet) shorten(r *row, room int) {
	for n := min(shortenedBytes, len(r.Text)/2); ; n /= 2 {
		s.style.cuts[cutKey(r.Line)] = n
		r.cost = s.style.count(s.style.line(r.Line))
		if r.cost <= room/2 || n == 0 {
			return
		}
	}
}
