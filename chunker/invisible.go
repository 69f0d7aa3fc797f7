package chunker

import (
	"strings"

	"sotto/models"
)

const (
	noteToCRLF       = "Line endings change from LF to CRLF."
	noteToLF         = "Line endings change from CRLF to LF."
	noteBOMAdded     = "A byte order mark is added."
	noteBOMRemoved   = "A byte order mark is removed."
	noteFinalNewline = "The newline at the end of the file changes."
)

// invisibleChanges returns a note for each added line, by number, that looks
// just like a line that it replaces.
func invisibleChanges(hunks []models.Hunk) map[int]string {
	notes := map[int]string{}
	for i, h := range hunks {
		var removed, added []models.Line
		for _, l := range h.Lines {
			switch l.Kind {
			case models.LineRemoved:
				removed = append(removed, l)
			case models.LineAdded:
				added = append(added, l)
			default:
				noteEndings(notes, removed, added)
				removed, added = removed[:0], added[:0]
			}
		}
		noteEndings(notes, removed, added)
		if i == len(hunks)-1 {
			noteLastLine(notes, removed, added)
		}
	}
	return notes
}

func noteEndings(notes map[int]string, removed, added []models.Line) {
	if len(removed) == 0 || len(added) == 0 {
		return
	}
	visible := func(text string) string { return strings.TrimPrefix(strings.TrimSuffix(text, "\r"), bom) }
	before := make(map[string]string, len(removed))
	for _, l := range removed {
		before[visible(l.Text)] = l.Text
	}
	for _, l := range added {
		if old, ok := before[visible(l.Text)]; ok && old != l.Text {
			notes[l.Number] = invisibleDifference(old, l.Text)
		}
	}
}

func invisibleDifference(old, text string) string {
	switch hadBOM, hasBOM := strings.HasPrefix(old, bom), strings.HasPrefix(text, bom); {
	case hasBOM && !hadBOM:
		return noteBOMAdded
	case hadBOM && !hasBOM:
		return noteBOMRemoved
	case strings.HasSuffix(text, "\r"):
		return noteToCRLF
	default:
		return noteToLF
	}
}

// noteLastLine is for the changes that end a diff. There, a line is replaced by
// itself when it is last on one side and has no line feed.
func noteLastLine(notes map[int]string, removed, added []models.Line) {
	last := min(len(removed), len(added)) - 1
	if last >= 0 && removed[last].Text == added[last].Text && added[last].Text != "" {
		notes[added[last].Number] = noteFinalNewline
	}
}
