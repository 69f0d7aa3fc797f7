package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Options says how to write for a terminal.
type Options struct {
	// Color turns on colour and emphasis.
	Color bool
	// Width is the column at which prose wraps; 0 leaves it unwrapped. Code is
	// never wrapped.
	Width int
}

// A Style is the parameters of a terminal's "select graphic rendition" code.
type Style string

// The styles.
const (
	Normal     Style = ""
	Bold       Style = "1"
	Faint      Style = "2"
	Red        Style = "31"
	Green      Style = "32"
	Yellow     Style = "33"
	Cyan       Style = "36"
	BoldRed    Style = "1;31"
	BoldYellow Style = "1;33"
	BoldBlue   Style = "1;34"
)

const (
	// tabSpaces stands for a tab in code.
	tabSpaces = "    "
	// minWrap is the narrowest column of prose, however small the terminal.
	minWrap = 20
)

// A Terminal collects lines of text for a terminal.
type Terminal struct {
	opts Options
	text strings.Builder
}

// WriteText writes the lines that build makes.
func WriteText(w io.Writer, opts Options, build func(*Terminal)) error {
	t := &Terminal{opts: opts}
	build(t)
	return write(w, t.text.String())
}

// Paint returns text that is already safe in a style, if colour is on.
func (t *Terminal) Paint(style Style, text string) string {
	if !t.opts.Color || style == Normal || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Line adds text that is already safe.
func (t *Terminal) Line(text string) {
	t.text.WriteString(text)
	t.text.WriteByte('\n')
}

// Gap leaves one empty line, except at the top.
func (t *Terminal) Gap() {
	if t.text.Len() > 0 && !strings.HasSuffix(t.text.String(), "\n\n") {
		t.Line("")
	}
}

// Prose adds untrusted text, wrapped to hang beside lead. It adds nothing if
// the text is blank.
func (t *Terminal) Prose(lead string, style Style, text string) {
	if text = Plain(text); text == "" {
		return
	}
	indent := ansi.StringWidth(lead)
	if t.opts.Width > 0 {
		text = ansi.Wrap(text, max(t.opts.Width-indent, minWrap), "")
	}
	for line := range strings.SplitSeq(text, "\n") {
		t.Line(lead + t.Paint(style, line))
		lead = strings.Repeat(" ", indent)
	}
}

// Diff adds an untrusted diff, in the usual colours.
func (t *Terminal) Diff(diff string) {
	styles := map[byte]Style{'+': Green, '-': Red, '@': Cyan}
	for _, line := range codeLines(diff, "\t") {
		if line != "" {
			line = t.Paint(styles[line[0]], line)
		}
		t.Line(line)
	}
}

// Warnings adds untrusted warnings.
func (t *Terminal) Warnings(warnings []string) {
	for _, warning := range warnings {
		t.Prose(t.Paint(BoldYellow, "Warning:")+" ", Bold, warning)
	}
}

func write(w io.Writer, text string) error {
	if _, err := io.WriteString(w, text); err != nil {
		return fmt.Errorf("write the result: %w", err)
	}
	return nil
}
