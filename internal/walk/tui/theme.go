package tui

import (
	"image/color"

	"charm.land/lipgloss/v2"
	"github.com/alecthomas/chroma/v2"

	"sotto/internal/fixrecord"
	"sotto/models"
)

// terminal is what a terminal has said of itself.
type terminal struct {
	// rich is true if it has 256 colours or more.
	rich, trueColor bool
	// dark describes its background, if that is known.
	known, dark bool
}

// A theme holds the screen's styles. Colour is never the only sign of anything.
type theme struct {
	plain, bold, faint, accent, label, good, warning, bad lipgloss.Style
	keyword, name, literal, number                        lipgloss.Style
	// added and removed are the backgrounds of changed lines, if tinted is true.
	added, removed color.Color
	tinted         bool
}

// newTheme keeps to the terminal's own 16 colours, which suit its background, until it knows what that is.
func newTheme(coloured bool, term terminal) theme {
	plain := lipgloss.NewStyle()
	t := theme{plain: plain, bold: plain.Bold(true), faint: plain.Faint(true)}
	t.tinted = coloured && term.known && term.rich
	pick := lipgloss.LightDark(term.dark)
	foreground := func(basic, onLight, onDark string) lipgloss.Style {
		switch {
		case t.tinted:
			return plain.Foreground(pick(lipgloss.Color(onLight), lipgloss.Color(onDark)))
		case coloured:
			return plain.Foreground(lipgloss.Color(basic))
		}
		return plain
	}
	t.accent = foreground("6", "25", "75")
	t.good = foreground("2", "28", "114")
	t.warning = foreground("3", "130", "214")
	t.bad = foreground("1", "160", "203")
	t.keyword = foreground("5", "90", "176")
	t.name = foreground("6", "25", "111")
	t.literal = foreground("3", "94", "180")
	t.number = foreground("6", "30", "80")
	t.label = t.accent.Bold(true)
	if t.tinted {
		t.faint = foreground("", "242", "246")
	}
	t.added, t.removed = lipgloss.Color("194"), lipgloss.Color("224")
	t.tinted = t.tinted && (term.trueColor || !term.dark) // The darkest green and red of 256 colours drown the text.
	if term.trueColor {
		t.added = pick(lipgloss.Color("#e0f7e4"), lipgloss.Color("#16301f"))
		t.removed = pick(lipgloss.Color("#fde7e7"), lipgloss.Color("#3b1c20"))
	}
	return t
}

func (t *theme) token(kind chroma.TokenType) lipgloss.Style {
	switch {
	case kind.InCategory(chroma.Comment):
		return t.faint
	case kind == chroma.KeywordType, kind.InSubCategory(chroma.LiteralNumber), kind == chroma.KeywordConstant:
		return t.number
	case kind.InCategory(chroma.Keyword), kind == chroma.OperatorWord:
		return t.keyword
	case kind.InCategory(chroma.Literal):
		return t.literal
	case kind == chroma.NameFunction, kind == chroma.NameClass, kind == chroma.NameBuiltin, kind == chroma.NameTag,
		kind == chroma.NameDecorator, kind == chroma.GenericHeading, kind == chroma.GenericSubheading:
		return t.name
	}
	return t.plain
}

// withBackground gives a style the background of a kind of line.
func (t *theme) withBackground(style lipgloss.Style, kind models.LineKind) lipgloss.Style {
	switch {
	case t.tinted && kind == models.LineAdded:
		return style.Background(t.added)
	case t.tinted && kind == models.LineRemoved:
		return style.Background(t.removed)
	case kind == models.LineRemoved:
		return t.bad
	}
	return style
}

func (t *theme) severity(s models.Severity) lipgloss.Style {
	switch {
	case s.AtLeast(models.SeverityCritical):
		return t.bad.Bold(true)
	case s.AtLeast(models.SeverityMajor):
		return t.warning.Bold(true)
	}
	return t.label
}

func (t *theme) state(s fixrecord.State) lipgloss.Style {
	switch s {
	case fixrecord.Fixed:
		return t.good.Bold(true)
	case fixrecord.NeedsHuman:
		return t.bad.Bold(true)
	}
	return t.warning.Bold(true)
}
