package doctor

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sotto/internal/render"
)

// WriteText writes the report for a terminal.
func (r Report) WriteText(w io.Writer, opts render.Options) error {
	const statusWidth, topicWidth, minWidth = 9, 13, 40
	colours := map[Status]string{OK: "32", Skipped: "2", Warning: "1;33", Fault: "1;31"}
	var b strings.Builder
	writeLine := func(prefix, text string) {
		text = render.Plain(text)
		if opts.Width > 0 {
			text = wrap(text, max(opts.Width-statusWidth-topicWidth, minWidth))
		}
		b.WriteString(prefix + strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", statusWidth+topicWidth)) + "\n")
	}
	for _, c := range r.Checks {
		status := fmt.Sprintf("%-*s", statusWidth, c.Status)
		if opts.Color {
			status = "\x1b[" + colours[c.Status] + "m" + status + "\x1b[0m"
		}
		writeLine(fmt.Sprintf("%s%-*s", status, topicWidth, c.Topic), c.Detail)
		if c.Fix != "" {
			writeLine(strings.Repeat(" ", statusWidth+topicWidth), "Fix: "+c.Fix)
		}
	}
	verdict := "Ready to review"
	if !r.Healthy {
		verdict = "Not ready"
	} else if slices.ContainsFunc(r.Checks, func(c Check) bool { return c.tooWeak }) {
		verdict = "Set up, but a model is too weak to pass a change"
	}
	fmt.Fprintf(
		&b,
		"\n%s: %s, %s.\n",
		verdict,
		render.Count(r.count(Fault), "fault"),
		render.Count(r.count(Warning), "warning"),
	)
	if _, err := io.WriteString(w, b.String()); err != nil {
		return fmt.Errorf("write the result: %w", err)
	}
	return nil
}

// wrap breaks at spaces only, so that a flag, a path or an address can be copied.
func wrap(text string, width int) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
