package tui

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"sotto/internal/walk"
)

// A box is the line in which a question is typed. The one in Bubbles would have
// every run of sotto search for a clipboard program.
type box struct {
	open bool
	// whole is true if the question is about the whole change.
	whole bool
	text  []rune
	at    int
}

// insert adds text without its control codes. It adds none, and returns false, if there is no room.
func (b *box) insert(text string) bool {
	runes := []rune(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text))
	if len(b.text)+len(runes) > walk.MaxQuestionLength {
		return false
	}
	b.text, b.at = slices.Insert(b.text, b.at, runes...), b.at+len(runes)
	return true
}

// edit obeys a key that a shell's prompt would know.
func (b *box) edit(key string) {
	before, after := max(b.at-1, 0), min(b.at+1, len(b.text))
	switch key {
	case "left", "ctrl+b":
		b.at = before
	case "right", "ctrl+f":
		b.at = after
	case "ctrl+left", "alt+left", "alt+b":
		b.at = b.wordEdge(-1)
	case "ctrl+right", "alt+right", "alt+f":
		b.at = b.wordEdge(1)
	case "home", "ctrl+a":
		b.at = 0
	case "end", "ctrl+e":
		b.at = len(b.text)
	case "backspace", "shift+backspace", "ctrl+h":
		b.cut(before, b.at)
	case "delete", "ctrl+d":
		b.cut(b.at, after)
	case "ctrl+w", "alt+backspace":
		b.cut(b.wordEdge(-1), b.at)
	case "ctrl+u":
		b.cut(0, b.at)
	case "ctrl+k":
		b.cut(b.at, len(b.text))
	}
}

func (b *box) cut(from, to int) { b.text, b.at = slices.Delete(b.text, from, to), from }

// wordEdge returns the far side of the next word, in the direction 1 or -1.
func (b *box) wordEdge(by int) int {
	at, inWord := b.at, false
	for i := at + min(by, 0); i >= 0 && i < len(b.text) && (!inWord || b.text[i] != ' '); i += by {
		at, inWord = at+by, b.text[i] != ' '
	}
	return at
}

// view returns the row, scrolled to hold the cursor, and the cursor's column.
func (b *box) view(t *theme, width int) (row string, column int) {
	prompt := " Ask about this step › "
	if width < 2*leastWidth {
		prompt = " Ask › "
	} else if b.whole {
		prompt = " Ask about the change › "
	}
	row = t.label.Render(prompt) + tail(string(b.text[:b.at]), width-ansi.StringWidth(prompt)-2)
	return row + string(b.text[b.at:]), ansi.StringWidth(row)
}
