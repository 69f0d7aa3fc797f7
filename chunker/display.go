package chunker

import (
	"slices"
	"strings"
	"unicode/utf8"

	"sotto/models"
)

const (
	cutMark = " [rest of line not shown]"
	bom     = "\ufeff"

	maxSectionBytes = 80
	maxContextBytes = 400
	// A changed line is shown whole if it fits the budget and maxLineBytes.
	// Otherwise at most shortenedBytes of it are.
	maxLineBytes   = 16 << 10
	shortenedBytes = 1000
)

// A display says how one file's lines are shown, and counts their tokens. The file's
// chunks share its maps, which do not change once the chunks have been made.
type display struct {
	counter Counter
	// cuts holds the bytes to show of each overlong changed line, by cutKey.
	cuts map[models.Line]int
	// notes explains the added lines whose change is invisible, by number.
	notes map[int]string
}

// cost returns the tokens that rows take, or 0 if there is no counter.
func (d display) cost(rows ...Row) (tokens int) {
	if d.counter == nil {
		return 0
	}
	for _, row := range rows {
		tokens += d.counter.Count(row.String() + "\n")
	}
	return tokens
}

// cutKey returns a line as a key of display.cuts. It leaves out a removed line's number, which changes with cuts.
func cutKey(l models.Line) models.Line {
	if l.Kind == models.LineRemoved {
		l.Number = 0
	}
	return l
}

// row returns a line as the model sees it.
func (d display) row(l models.Line) Row {
	row := Row{Kind: RowKind(l.Kind)}
	if row.Numbered() {
		row.Number = l.Number
	}
	limit, cut := d.cuts[cutKey(l)]
	if l.Kind == models.LineContext {
		limit, cut = maxContextBytes, len(l.Text) > maxContextBytes
	}
	if cut {
		row.Text = printable(prefix(l.Text, limit)) + cutMark
	} else {
		row.Text = printable(l.Text)
	}
	return row
}

// hunkOpening returns the rows above a hunk's lines: a gap unless it is the chunk's first, and its section if any.
func hunkOpening(first bool, section string) (rows []Row) {
	if !first {
		rows = append(rows, Row{Kind: RowGap})
	}
	if text := strings.TrimSpace(printable(prefix(section, maxSectionBytes))); text != "" {
		rows = append(rows, Row{Kind: RowSection, Text: text})
	}
	return rows
}

// printable makes a line valid UTF-8 with no BOM, CR or NUL. The last two stay
// visible inside a line, where they can change what the code does.
func printable(text string) string {
	text = strings.ToValidUTF8(strings.TrimRight(text, "\r"), "\ufffd")
	text = strings.ReplaceAll(text, bom, "")
	text = strings.ReplaceAll(text, "\r", "␍")
	return strings.ReplaceAll(text, "\x00", "␀")
}

// prefix returns at most n bytes of text, ending between characters.
func prefix(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for back := 1; back < utf8.UTFMax && n > 0 && !utf8.RuneStart(text[n]); back++ {
		n--
	}
	return text[:n]
}

// notesOn returns each note on the hunks' lines, once.
func (d display) notesOn(hunks []models.Hunk) (notes []Row) {
	for l := range models.Lines(hunks) {
		note := Row{Kind: RowNote, Text: d.notes[l.Number]}
		if note.Text != "" && l.Kind == models.LineAdded && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}
