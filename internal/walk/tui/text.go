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
	// indent starts the rows of an answer, and of code.
	indent       = "   "
	findingMark  = "●"
	selectedMark = "▸"
	// labelWidth is the column of labels, and maxProseWidth the longest line that reads well.
	labelWidth    = 10
	maxProseWidth = 110
)

var citation = regexp.MustCompile(`[\pL\pN_./@+-]+:\d+`)

// A writer makes rows of untrusted text for a pane.
type writer struct {
	*theme
	width int
	rows  []string
}

func (m *model) writer(width int) *writer {
	return &writer{theme: &m.theme, width: min(width, maxProseWidth) - 1}
}

func (w *writer) gap() {
	if len(w.rows) > 0 && w.rows[len(w.rows)-1] != "" {
		w.rows = append(w.rows, "")
	}
}

// paragraph adds text that wraps beside lead, which is already safe. It adds nothing if the text is blank.
func (w *writer) paragraph(lead string, style lipgloss.Style, text string) {
	text = render.Plain(text)
	if text == "" {
		return
	}
	for _, line := range wrap(text, w.width-ansi.StringWidth(lead)) {
		w.rows = append(w.rows, lead+style.Render(line))
		lead = strings.Repeat(" ", ansi.StringWidth(lead))
	}
}

// field adds text under a label, in a section whose rows start with indent.
func (w *writer) field(indent string, labelStyle lipgloss.Style, label string, style lipgloss.Style, text string) {
	w.paragraph(indent+labelStyle.Render(fmt.Sprintf("%-*s", labelWidth, label)), style, text)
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
	fenced := false
	for line := range strings.Lines(strings.TrimSpace(a.Text)) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(strings.TrimSpace(line), "```"):
			fenced = !fenced
		case fenced:
			w.code(line)
		case strings.TrimSpace(line) == "":
			w.gap()
		default:
			for _, row := range wrap(render.Plain(line), w.width-len(indent)) {
				w.rows = append(w.rows, indent+w.highlightCitations(row, a.Citations))
			}
		}
	}
}

// code adds one line of code, behind a rule.
func (w *writer) code(line string) {
	for row := range strings.SplitSeq(ansi.Hardwrap(safeLine(line), max(w.width-len(indent)-2, 2), true), "\n") {
		w.rows = append(w.rows, indent+w.faint.Render("│ ")+row)
	}
}

func (w *writer) highlightCitations(row string, citations []walk.Citation) string {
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

// fitWidth pads or cuts a row to a width.
func fitWidth(row string, width int) string {
	row = ansi.Truncate(row, max(width, 0), "…")
	return row + strings.Repeat(" ", max(width-ansi.StringWidth(row), 0))
}

// truncateLeft cuts text from its start, since the end of a path says most.
func truncateLeft(text string, width int) string {
	if over := ansi.StringWidth(text) - width; over > 0 {
		return ansi.Truncate("…"+ansi.TruncateLeft(text, over+2, ""), max(width, 0), "")
	}
	return text
}

// justify puts left and right at the ends of a row. If both do not fit, left gives way.
func justify(left, right string, width int) string {
	return fitWidth(fitWidth(left, width-ansi.StringWidth(right))+right, width)
}

func location(path string, line int) string { return render.Location(path, line, line) }
