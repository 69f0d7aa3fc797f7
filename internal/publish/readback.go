package publish

import (
	"regexp"
	"strings"

	"sotto/models"
)

// These match the lines that shape a finding's comment, as package render writes
// it. Outside a code block, the model's own text can look like none of them.
var (
	labelLine = regexp.MustCompile(`^\*\*([^*]*):\*\* ?`)
	fenceLine = regexp.MustCompile("^(```+)([^`]*)$")
)

const footerStart = "_sotto: "

// finding reads back what a comment and its marker say of one.
func (c marked) finding() models.Finding {
	m := c.marker
	f := models.Finding{Path: c.Path, Severity: m.Severity, Category: m.Category, Confidence: m.Confidence, AlsoAt: []models.Place{}}
	for i, s := range sections(unmarked(c.Body)) {
		switch text := strings.TrimSpace(strings.Join(s.lines, "\n")); {
		case i == 0:
			f.Title = text
		case s.label == "Evidence":
			f.Evidence = text
		case s.label == "Fix":
			f.Fix = text
		}
	}
	if len(m.Places) > 0 {
		f.StartLine, f.EndLine, f.Fingerprint = m.Places[0].From, m.Places[0].To, m.Places[0].Fingerprint
	}
	return f
}

// A section is the text after a bold label, without its escapes.
type section struct {
	label string
	lines []string
}

// sections ends at the suggested change, which is the only code block with a
// language, or else at the footer.
func sections(text string) (all []section) {
	fence := ""
	for line := range strings.SplitSeq(withoutCR(text), "\n") {
		label, opens := labelLine.FindStringSubmatch(line), fenceLine.FindStringSubmatch(line)
		switch {
		case fence != "":
			if line == fence {
				fence = ""
			}
		case opens != nil && opens[2] != "", strings.HasPrefix(line, footerStart):
			return all
		case opens != nil:
			fence = line
		case label != nil:
			all, line = append(all, section{label: label[1]}), unescape(line[len(label[0]):])
		default:
			line = unescape(line)
		}
		if last := len(all) - 1; last >= 0 {
			all[last].lines = append(all[last].lines, line)
		}
	}
	return all
}

// escapeOrTicks matches an escape, or a run of backticks.
var escapeOrTicks = regexp.MustCompile("\\\\[!-/:-@[-_{-~]|`+")

// unescape takes Markdown's backslashes out of a line. Those in code spans are the text's own.
func unescape(line string) string {
	span := ""
	return escapeOrTicks.ReplaceAllStringFunc(line, func(match string) string {
		switch {
		case match == span:
			span = ""
		case span != "":
		case match[0] == '`':
			span = match
		default:
			return match[1:]
		}
		return match
	})
}
