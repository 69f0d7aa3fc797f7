package chunker

import (
	"strings"

	"sotto/models"
)

// A Chunk is as much of one file's change as a model is shown at once.
type Chunk struct {
	Path string
	// Hunks hold each line in full, even one that Text shortens. A hunk has a
	// Section only if the line that it names is out of view.
	Hunks []models.Hunk
	// Part counts from 1 to Parts, the number of chunks that the file has.
	Part, Parts int
	// Tokens is at least the count of Text, and at most the budget.
	Tokens int
	// Shortened is true if Text leaves out the end of a changed line.
	Shortened bool

	style style
}

// Text returns the chunk as the model sees it, in valid UTF-8:
//
//	@@ func Total(items []Item) int {
//	46   context
//	- removed
//	47 + added
//	...
//	90   the next hunk
//
// Closing lines that start with a backslash explain changes that cannot be
// seen, such as new line endings.
func (c Chunk) Text() string {
	var b strings.Builder
	for i, h := range c.Hunks {
		if i > 0 {
			b.WriteString(gapLine)
		}
		b.WriteString(sectionLine(h.Section))
		for _, l := range h.Lines {
			b.WriteString(c.style.line(l))
		}
	}
	for _, note := range c.style.notesOn(c.Hunks) {
		b.WriteString(note)
	}
	return b.String()
}

// Added returns the new-side numbers of the chunk's added lines. It is never nil.
func (c Chunk) Added() []int {
	return models.File{Hunks: c.Hunks}.Added()
}

// Narrow returns the same changed lines with at most that many lines of context
// on either side of each.
func (c Chunk) Narrow(lines int) Chunk {
	s := newSheet(c.Hunks, c.style)
	return c.excerpt(s, s.all(), max(lines, 0))
}

// Halve divides a chunk that proved too large: between hunks if it has several,
// else inside the one. Each half counts as a part of the file in c's place.
//
// A single changed line cannot be divided. It then comes back in a with no
// context, and b has no Hunks. If there was no context to shed, ok is false.
func (c Chunk) Halve() (a, b Chunk, ok bool) {
	s := newSheet(c.Hunks, c.style)
	if len(s.changed) < 2 {
		if len(s.changed) == 0 || len(s.rows) == 1 {
			return Chunk{}, Chunk{}, false
		}
		return c.Narrow(0), Chunk{Path: c.Path}, true
	}
	s.interleave()
	middle := s.middle()
	a = c.excerpt(s, span{0, middle}, allContext)
	b = c.excerpt(s, span{middle, len(s.changed)}, allContext)
	a.Part = max(c.Part, 1)
	b.Part = a.Part + 1
	a.Parts = max(c.Parts, 1) + 1
	b.Parts = a.Parts
	return a, b, true
}

// excerpt returns some of c, whose lines are in s. It never costs more than c.
func (c Chunk) excerpt(s *sheet, changes span, context int) Chunk {
	part := s.chunk(changes, view{context: context})
	if part.Tokens > c.Tokens {
		part = s.chunk(changes, view{context: context, bare: true})
	}
	if c.style.counter == nil {
		part.Tokens = c.Tokens
	}
	part.Path, part.Part, part.Parts = c.Path, c.Part, c.Parts
	return part
}
