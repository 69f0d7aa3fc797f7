package tui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"sotto/internal/render"
	"sotto/internal/walk"
)

const (
	findingMark  = "●"
	selectedMark = "▸"
	// labelWidth is the column of labels, and widestProse the longest line that reads well.
	labelWidth  = 10
	widestProse = 110
)

var citation = regexp.MustCompile(`[\pL\pN_./@+-]+:\d+`)

// A writer makes rows of untrusted text for a pane.
type writer struct {
	*theme
	width int
	rows  []string
}

func (m *model) writer(width int) *writer {
	return &writer{theme: &m.theme, width: min(width, widestProse) - 1}
}

func (w *writer) gap() {
	if len(w.rows) > 0 && w.rows[len(w.rows)-1] != "" {
		w.rows = append(w.rows, "")
	}
}

// hang adds text that wraps beside lead, which is already safe. It adds nothing if the text is blank.
func (w *writer) hang(lead string, style lipgloss.Style, text string) {
	if text = render.Plain(text); text != "" {
		w.add(lead, style, wrap(text, w.width-ansi.StringWidth(lead)))
	}
}

func (w *writer) add(lead string, style lipgloss.Style, lines []string) {
	for _, line := range lines {
		w.rows = append(w.rows, lead+style.Render(line))
		lead = strings.Repeat(" ", ansi.StringWidth(lead))
	}
}

// field adds text under a label, in a section whose rows start with indent.
func (w *writer) field(indent string, labelStyle lipgloss.Style, label string, style lipgloss.Style, text string) {
	w.hang(indent+labelStyle.Render(fmt.Sprintf("%-*s", labelWidth, label)), style, text)
}

// detail adds a lesser field, a row for each text.
func (w *writer) detail(label string, texts ...string) {
	for _, text := range texts {
		w.field("   ", w.faint, label, w.plain, text)
		label = ""
	}
}

// answer keeps a text's paragraphs and code, and picks out its citations.
func (w *writer) answer(a walk.Answer) {
	const indent = "   "
	fenced := false
	for line := range strings.Lines(strings.TrimSpace(a.Text)) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(strings.TrimSpace(line), "```"):
			fenced = !fenced
		case fenced:
			for row := range strings.SplitSeq(ansi.Hardwrap(safeLine(line), max(w.width-len(indent)-2, 2), true), "\n") {
				w.rows = append(w.rows, indent+w.faint.Render("│ ")+row)
			}
		case strings.TrimSpace(line) == "":
			w.gap()
		default:
			for _, row := range wrap(render.Plain(line), w.width-len(indent)) {
				w.rows = append(w.rows, indent+w.cited(row, a.Citations))
			}
		}
	}
}

func (w *writer) cited(row string, citations []walk.Citation) string {
	return citation.ReplaceAllStringFunc(row, func(place string) string {
		if slices.ContainsFunc(citations, func(c walk.Citation) bool { return location(c.Path, c.Line) == place }) {
			return w.accent.Render(place)
		}
		return place
	})
}

func wrap(text string, width int) []string {
	width = max(width, 2)
	return strings.Split(ansi.Hardwrap(ansi.Wrap(text, width, ""), width, true), "\n")
}

// fit pads or cuts a row to a width.
func fit(row string, width int) string {
	row = ansi.Truncate(row, max(width, 0), "…")
	return row + strings.Repeat(" ", max(width-ansi.StringWidth(row), 0))
}

// tail cuts text from its start, since the end of a path says most.
func tail(text string, width int) string {
	if over := ansi.StringWidth(text) - width; over > 0 {
		return ansi.Truncate("…"+ansi.TruncateLeft(text, over+2, ""), max(width, 0), "")
	}
	return text
}

// spread puts left and right at the ends of a row. If both do not fit, left gives way.
func spread(left, right string, width int) string {
	return fit(fit(left, width-ansi.StringWidth(right))+right, width)
}

func location(path string, line int) string {
	if line <= 0 {
		return render.Plain(path)
	}
	return fmt.Sprintf("%s:%d", render.Plain(path), line)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
