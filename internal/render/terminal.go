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

// A style is the parameters of a terminal's "select graphic rendition" code.
type style string

const (
	normal     style = ""
	bold       style = "1"
	faint      style = "2"
	red        style = "31"
	green      style = "32"
	yellow     style = "33"
	cyan       style = "36"
	boldRed    style = "1;31"
	boldYellow style = "1;33"
	boldBlue   style = "1;34"
)

const (
	// tabSpaces stands for a tab in code.
	tabSpaces = "    "
	// minWrap is the narrowest column of prose, however small the terminal.
	minWrap = 20
)

// A screen collects the lines of a report for a terminal.
type screen struct {
	opts Options
	text strings.Builder
}

func (s *screen) paint(st style, text string) string {
	if !s.opts.Color || st == normal || text == "" {
		return text
	}
	return "\x1b[" + string(st) + "m" + text + "\x1b[0m"
}

// line adds text that is already safe.
func (s *screen) line(text string) {
	s.text.WriteString(text)
	s.text.WriteByte('\n')
}

// gap leaves one empty line, except at the top.
func (s *screen) gap() {
	if s.text.Len() > 0 && !strings.HasSuffix(s.text.String(), "\n\n") {
		s.line("")
	}
}

// prose adds untrusted text, wrapped to hang beside lead. It adds nothing if
// the text is blank.
func (s *screen) prose(lead string, st style, text string) {
	if text = Plain(text); text == "" {
		return
	}
	indent := ansi.StringWidth(lead)
	if s.opts.Width > 0 {
		text = ansi.Wrap(text, max(s.opts.Width-indent, minWrap), "")
	}
	for line := range strings.SplitSeq(text, "\n") {
		s.line(lead + s.paint(st, line))
		lead = strings.Repeat(" ", indent)
	}
}

func (s *screen) warnings(warnings []string) {
	for _, warning := range warnings {
		s.prose(s.paint(boldYellow, "Warning:")+" ", bold, warning)
	}
}

func write(w io.Writer, text string) error {
	if _, err := io.WriteString(w, text); err != nil {
		return fmt.Errorf("write the result: %w", err)
	}
	return nil
}
