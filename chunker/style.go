package chunker

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sotto/models"
)

const (
	gapLine = "...\n"
	cutMark = " [rest of line not shown]"
	bom     = "\ufeff"

	maxSectionBytes = 80
	maxContextBytes = 400
	// A changed line is shown whole if it fits the budget and maxLineBytes.
	// Otherwise at most shortenedBytes of it are.
	maxLineBytes   = 16 << 10
	shortenedBytes = 1000
)

// A style says how one file's lines are shown and what they cost. Its maps are
// shared by the file's chunks, and only read once those exist.
type style struct {
	counter Counter
	// cuts holds the bytes to show of each overlong changed line, by cutKey.
	cuts map[models.Line]int
	// notes explains the added lines whose change is invisible, by number.
	notes map[int]string
}

func (s style) count(text string) int {
	if s.counter == nil || text == "" {
		return 0
	}
	return s.counter.Count(text)
}

// cutKey leaves out a removed line's number, which follows the line's place in
// a hunk that is divided.
func cutKey(l models.Line) models.Line {
	if l.Kind == models.LineRemoved {
		l.Number = 0
	}
	return l
}

// line returns l as the model sees it, with a line feed.
func (s style) line(l models.Line) string {
	limit, cut := s.cuts[cutKey(l)]
	if l.Kind == models.LineContext {
		limit, cut = maxContextBytes, len(l.Text) > maxContextBytes
	}
	var text string
	if cut {
		text = printable(prefix(l.Text, limit)) + cutMark
	} else {
		text = printable(l.Text)
	}
	if l.Kind == models.LineRemoved {
		return "- " + text + "\n"
	}
	return strconv.Itoa(l.Number) + " " + string(rune(l.Kind)) + " " + text + "\n"
}

func sectionLine(section string) string {
	section = strings.TrimSpace(printable(prefix(section, maxSectionBytes)))
	if section == "" {
		return ""
	}
	return "@@ " + section + "\n"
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
func (s style) notesOn(hunks []models.Hunk) []string {
	var notes []string
	for _, h := range hunks {
		for _, l := range h.Lines {
			if note := s.notes[l.Number]; note != "" && l.Kind == models.LineAdded && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

func (s style) notesCost(hunks []models.Hunk) int {
	cost := 0
	for _, note := range s.notesOn(hunks) {
		cost += s.count(note)
	}
	return cost
}
