package chunker

import (
	"strconv"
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

	display display
}

// A RowKind says what a row of a chunk shows. For a line of code it equals the [models.LineKind].
type RowKind byte

// The kinds of row.
const (
	RowContext = RowKind(models.LineContext)
	RowAdded   = RowKind(models.LineAdded)
	RowRemoved = RowKind(models.LineRemoved)
	// RowSection names the code that the rows below it belong to.
	RowSection RowKind = '@'
	// RowGap stands for the lines between two hunks.
	RowGap RowKind = '.'
	// RowNote explains a change that cannot be seen, such as new line endings.
	RowNote RowKind = '\\'
)

// A Row is one line of what a model is shown of a chunk.
type Row struct {
	Kind RowKind
	// Number is the line's number in the new file. Only added and context rows have one.
	Number int
	// Text is valid UTF-8, and has no sign or number in front. A very long line is shortened.
	Text string
}

// Numbered reports whether the row is a line of the new file, which is shown with its number.
func (r Row) Numbered() bool { return r.Kind == RowContext || r.Kind == RowAdded }

// Signed returns the row's text behind the sign for its kind, as in "+ added", with no number.
func (r Row) Signed() string {
	switch r.Kind {
	case RowGap:
		return "..."
	case RowSection:
		return "@@ " + r.Text
	default:
		return string(rune(r.Kind)) + " " + r.Text
	}
}

// String returns the row as [Chunk.Text] has it, as in "47 + added".
func (r Row) String() string {
	if r.Numbered() {
		return strconv.Itoa(r.Number) + " " + r.Signed()
	}
	return r.Signed()
}

// Rows returns what Text shows, as data from which to write the chunk in another form.
func (c Chunk) Rows() []Row {
	var rows []Row
	for i, h := range c.Hunks {
		rows = append(rows, hunkOpening(i == 0, h.Section)...)
		for _, l := range h.Lines {
			rows = append(rows, c.display.row(l))
		}
	}
	return append(rows, c.display.notesOn(c.Hunks)...)
}

// Text returns the chunk in valid UTF-8, with the number of each line of the new file:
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
	for _, row := range c.Rows() {
		b.WriteString(row.String() + "\n")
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
	t := newLineTable(c.Hunks, c.display)
	return c.excerpt(t, t.all(), max(lines, 0))
}

// Halve divides a chunk that proved too large: between hunks if it has several,
// else inside the one. Each half counts as a part of the file in c's place.
//
// A single changed line cannot be divided. It then comes back in a with no
// context, and b has no Hunks. If there was no context to shed, ok is false.
func (c Chunk) Halve() (a, b Chunk, ok bool) {
	t := newLineTable(c.Hunks, c.display)
	if len(t.changed) < 2 {
		if len(t.changed) == 0 || len(t.rows) == 1 {
			return Chunk{}, Chunk{}, false
		}
		return c.Narrow(0), Chunk{Path: c.Path}, true
	}
	t.interleave()
	middle := t.middle()
	a = c.excerpt(t, span{0, middle}, allContext)
	b = c.excerpt(t, span{middle, len(t.changed)}, allContext)
	a.Part = max(c.Part, 1)
	b.Part = a.Part + 1
	a.Parts = max(c.Parts, 1) + 1
	b.Parts = a.Parts
	return a, b, true
}

// excerpt returns a span of c's changed lines as a chunk that costs no more tokens than c. The table holds c's lines.
func (c Chunk) excerpt(t *lineTable, changes span, context int) Chunk {
	part := t.chunk(changes, view{context: context})
	if part.Tokens > c.Tokens {
		part = t.chunk(changes, view{context: context, bare: true})
	}
	if c.display.counter == nil {
		part.Tokens = c.Tokens
	}
	part.Path, part.Part, part.Parts = c.Path, c.Part, c.Parts
	return part
}
