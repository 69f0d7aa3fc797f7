package marker

import (
	"regexp"
	"strings"
)

// The first release kept a finding's words only in its comment's Markdown. This
// file reads those comments, and is never used on one that has a Claim.

// These match the lines that shaped such a comment. Outside a code block, the
// model's own text can look like none of them.
var (
	labelLine = regexp.MustCompile(`^\*\*([^*]*):\*\* ?`)
	fenceLine = regexp.MustCompile("^(```+)([^`]*)$")
)

const footerStart = "_sotto: "

// claimOfFormat1 reads a finding's words from the text of its comment.
func claimOfFormat1(text string) (c claim) {
	for i, s := range sections(text) {
		switch text := strings.TrimSpace(strings.Join(s.lines, "\n")); {
		case i == 0:
			c.Title = text
		case s.label == "Evidence":
			c.Evidence = text
		case s.label == "Fix":
			c.Fix = text
		}
	}
	return c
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
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r", ""), "\n") {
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
