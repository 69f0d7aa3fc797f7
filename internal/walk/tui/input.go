package tui

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"sotto/internal/walk"
)

// A questionInput is the line in which a question is typed. The text input of Bubbles is not used,
// because importing it makes every run of sotto search for a clipboard program.
type questionInput struct {
	open bool
	// wholeChange is true if the question is about the whole change.
	wholeChange bool
	text        []rune
	cursor      int
}

// insert adds text without its control codes. It adds none, and returns false, if there is no room.
func (in *questionInput) insert(text string) bool {
	runes := []rune(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text))
	if len(in.text)+len(runes) > walk.MaxQuestionLength {
		return false
	}
	in.text = slices.Insert(in.text, in.cursor, runes...)
	in.cursor += len(runes)
	return true
}

// edit obeys a key that a shell's prompt would know.
func (in *questionInput) edit(key string) {
	before, after := max(in.cursor-1, 0), min(in.cursor+1, len(in.text))
	switch key {
	case "left", "ctrl+b":
		in.cursor = before
	case "right", "ctrl+f":
		in.cursor = after
	case "ctrl+left", "alt+left", "alt+b":
		in.cursor = in.wordEdge(-1)
	case "ctrl+right", "alt+right", "alt+f":
		in.cursor = in.wordEdge(1)
	case "home", "ctrl+a":
		in.cursor = 0
	case "end", "ctrl+e":
		in.cursor = len(in.text)
	case "backspace", "shift+backspace", "ctrl+h":
		in.cut(before, in.cursor)
	case "delete", "ctrl+d":
		in.cut(in.cursor, after)
	case "ctrl+w", "alt+backspace":
		in.cut(in.wordEdge(-1), in.cursor)
	case "ctrl+u":
		in.cut(0, in.cursor)
	case "ctrl+k":
		in.cut(in.cursor, len(in.text))
	}
}

func (in *questionInput) cut(from, to int) {
	in.text, in.cursor = slices.Delete(in.text, from, to), from
}

// wordEdge returns the far side of the next word, in the direction 1 or -1.
func (in *questionInput) wordEdge(by int) int {
	cursor, inWord := in.cursor, false
	for i := cursor + min(by, 0); i >= 0 && i < len(in.text) && (!inWord || in.text[i] != ' '); i += by {
		cursor += by
		inWord = in.text[i] != ' '
	}
	return cursor
}

// view returns the row, scrolled to hold the cursor, and the cursor's column.
func (in *questionInput) view(t *theme, width int) (row string, column int) {
	prompt := " Ask about this step › "
	if width < 2*minWidth {
		prompt = " Ask › "
	} else if in.wholeChange {
		prompt = " Ask about the change › "
	}
	row = t.label.Render(prompt) + truncateLeft(string(in.text[:in.cursor]), width-ansi.StringWidth(prompt)-2)
	return row + string(in.text[in.cursor:]), ansi.StringWidth(row)
}
