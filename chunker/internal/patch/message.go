package patch

import (
	"cmp"
	"mime"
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

var (
	mboxLine    = regexp.MustCompile(`^From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001\s*$`)
	subjectTags = regexp.MustCompile(`^(\[[^\]]*(PATCH|RFC|\d/\d)[^\]]*\]\s*)+`)
	coverTag    = regexp.MustCompile(`^\[[^\]]*\b0+/\d+\]`)
	// coverFiller is the template text of a cover letter, and all from its shortlog on.
	coverFiller = regexp.MustCompile(`\*\*\* (SUBJECT|BLURB) HERE \*\*\*|(?m:^\S.* \(\d+\):\n  )(?s:.*)`)
	// mimePart is what format-patch --attach puts above the message.
	mimePart = regexp.MustCompile(`^This is a multi-part message in MIME format\.\n(.+\n)+`)
)

func isSignature(text string) bool { return strings.TrimRight(text, " ") == "--" }

// readMail reads a mail as far as its diff.
func (s *scanner) readMail() error {
	line, byGit := s.number, mboxLine.MatchString(s.text())
	subject, err := s.readMailHeader()
	if err != nil {
		return err
	}
	c := &commit{subject: subjectTags.ReplaceAllString(subject, "")}
	marks := s.findLandmarks(byGit)
	if coverTag.MatchString(subject) {
		s.readCover(c.subject, marks, line)
		return nil
	}
	resume := cmp.Or(marks.summary, marks.gitDiff, marks.anyDiff)
	end := cmp.Or(marks.rule, resume, marks.signature)
	switch {
	case byGit && end == nil && marks.end.done:
		return errorAt(line, "this mail ends before its diff, so the patch is cut off; %s", remakeAdvice)
	case !byGit && resume == nil:
		return nil // not a patch mail: the scanner judges its lines one by one
	}
	c.body = strings.TrimSpace(mimePart.ReplaceAllString(s.textUpTo(cmp.Or(end, marks.end)), ""))
	s.cursor = *cmp.Or(resume, marks.end)
	s.begin(c)
	return nil
}

// readMailHeader reads a mail's header and returns its subject, decoded.
func (s *scanner) readMailHeader() (string, error) {
	var subject strings.Builder
	inSubject := false
	for first := true; first || !s.blank() && (s.startsWith("Subject: ") || s.readerFor(s.cursor) == nil); s.advance() {
		first = false
		text := s.text()
		if encodedLine.MatchString(text) {
			return "", errorAt(s.number, encodedAdvice)
		}
		value, starts := strings.CutPrefix(text, "Subject:")
		inSubject = starts || inSubject && strings.IndexAny(text, " \t") == 0
		if inSubject {
			subject.WriteString(" " + strings.TrimSpace(value))
		}
	}
	text := strings.TrimSpace(subject.String())
	if decoded, err := new(mime.WordDecoder).DecodeHeader(text); err == nil {
		text = decoded
	}
	return text, nil
}

// readCover keeps the words of a cover letter. A diff in it compares versions
// of the series, and is no part of the change.
func (s *scanner) readCover(subject string, marks landmarks, line int) {
	end := cmp.Or(marks.signature, marks.end)
	s.cover.subject = coverFiller.ReplaceAllString(subject, "")
	s.cover.body = strings.TrimSpace(coverFiller.ReplaceAllString(s.textUpTo(end), ""))
	s.cursor = *end
	s.announced = line
}

// landmarks are places in the body of a mail. All but end may be nil.
type landmarks struct {
	rule, summary    *cursor // the "---" above the diffstat, and the diffstat's last line
	gitDiff, anyDiff *cursor // the first of each
	signature        *cursor
	end              *cursor
}

// findLandmarks looks through the body of a mail. A message is not indented, so only
// the diffstat can tell a diff that it quotes from the real one.
func (s *scanner) findLandmarks(byGit bool) landmarks {
	var m landmarks
	var rule *cursor
	c := s.cursor
	here := func() *cursor { place := c; return &place }
	for ; !c.done; c.advance() {
		margin, bare := c.split()
		if mboxLine.MatchString(bare) || !byGit && strings.HasPrefix(bare, "Subject: ") {
			break
		}
		switch text := strings.TrimRight(c.text(), " "); {
		case text == "---":
			rule = here()
		case m.rule == nil && rule != nil && statSummary.MatchString(text):
			m.rule, m.summary = rule, here()
		case isSignature(text):
			m.signature = here()
		case strings.HasPrefix(text, "@@ -"):
			rule = nil
		case m.gitDiff != nil:
		case byGit && (strings.HasPrefix(text, gitHeader) || submoduleLine.MatchString(text)):
			m.gitDiff = here()
		case m.anyDiff == nil && (!byGit || margin == c.margin && atLabels(&c)) && s.readerFor(c) != nil,
			m.anyDiff == nil && !byGit && atOnlyIn(c):
			m.anyDiff = here()
		}
	}
	m.end = &c
	return m
}

// textUpTo returns the lines from the cursor to just before end.
func (s *scanner) textUpTo(end *cursor) string {
	var b strings.Builder
	for c := s.pastBlanks(); c.number < end.number; c.advance() {
		b.WriteString(c.text())
		b.WriteByte('\n')
	}
	return b.String()
}
