package patch

import (
	"regexp"
	"strings"
	"time"
)

const messageIndent = "    "

var (
	commitLine    = regexp.MustCompile(`^commit [0-9a-f]{7,64}( [0-9a-f]{7,64})*(\t\S+)?( \(.*\))?\s*$`)
	onelineCommit = regexp.MustCompile(`^[0-9a-f]{7,64} \S`)
	notesLine     = regexp.MustCompile(`^Notes( \(.*\))?:\s*$`)
)

// readLogMessage reads what git log and git show print above a commit's diff.
func (s *scanner) readLogMessage() error {
	c, line := &commit{logged: true}, s.number
	dated := false
	for s.advance(); !s.blank() && s.readerFor(s.cursor) == nil; s.advance() {
		switch key, value, _ := strings.Cut(s.text(), ":"); key {
		case "Merge":
			c.merge = true
		case "Date", "CommitDate":
			c.date, dated = parseDate(strings.TrimSpace(value)), true
		default:
			if err := s.refuse(); err != nil {
				return err
			}
		}
	}
	if s.done && !dated {
		return errorAt(line, "the patch is cut off in this commit's header; %s", remakeAdvice)
	}
	subject, body, _ := strings.Cut(s.readIndented(), "\n\n")
	c.subject, c.body = strings.ReplaceAll(subject, "\n", " "), strings.TrimSpace(body)
	for notesLine.MatchString(s.text()) {
		s.advance()
		s.readIndented()
	}
	s.begin(c)
	return nil
}

// readIndented reads a message, which git indents so that nothing in it can be
// taken for a diff.
func (s *scanner) readIndented() string {
	var b strings.Builder
	for ; !s.done && (s.blank() || s.startsWith(messageIndent)); s.advance() {
		b.WriteString(strings.TrimRight(strings.TrimPrefix(s.text(), messageIndent), " "))
		b.WriteByte('\n')
	}
	return strings.TrimSpace(b.String())
}

// parseDate reads the common settings of log.date. It gives the zero time for
// any other.
func parseDate(text string) time.Time {
	for _, layout := range []string{
		"Mon Jan 2 15:04:05 2006 -0700", "2006-01-02 15:04:05 -0700", time.RFC3339, "Mon, 2 Jan 2006 15:04:05 -0700",
	} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	return time.Time{}
}
