package patch

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const remakeAdvice = "make the patch again with `git diff --output=FILE` or `diff -u`, and pass it on unedited"

var (
	combinedLine = regexp.MustCompile(`^(diff --cc |diff --combined |@@@+ -\d|\* Unmerged path )`)
	normalLine   = regexp.MustCompile(`^\d+(,\d+)?[acd]\d+(,\d+)?$`)
	briefLine    = regexp.MustCompile(`^((Files|Symbolic links) .+ and .+ differ|File .+ is a .+ while file .+ is a .+)$`)
	commonLine   = regexp.MustCompile(`^Common subdirectories: .+ and .+$`)
	graphLine    = regexp.MustCompile(`^[|*][|*/\\ ]* (commit [0-9a-f]{7}|diff --git )`)
	htmlLine     = regexp.MustCompile(`^(?i)<(!doctype html|html|body|pre)\b`)
	encodedLine  = regexp.MustCompile(`^(?i)Content-Transfer-Encoding: *(quoted-printable|base64)`)
	hunkHeader   = regexp.MustCompile(`@@ -\d+(,\d+)? \+\d+(,\d+)? @@`)
	statLine     = regexp.MustCompile(`^ .+ \| +(\d+|Bin)\b`)
	statSummary  = regexp.MustCompile(`^ (\d+) files? changed(?:, (\d+) insertions?\(\+\))?(?:, \d+ deletions?\(-\))?\s*$`)

	noBreakHeader = regexp.MustCompile(`^(diff\x{a0} ?--git|(\+\+\+|@@)\x{a0})`)
)

const (
	mergeAdvice   = "compare with one parent instead, as in `git diff COMMIT^ COMMIT`, or `git diff HEAD` during a merge"
	encodedAdvice = "the mail is encoded; apply it with `git am`, and review the commit"

	noBreakSpace   = "\u00a0"
	copiedFromPage = "this line has no-break spaces in place of spaces, as text that is copied from a web page does"
)

// refuse returns an error if the current line, which is outside any entry,
// shows a change in a form that cannot be read.
func (s *scanner) refuse() error {
	_, text := s.split()
	var cause string
	switch {
	case text == "":
		return nil
	case combinedLine.MatchString(text):
		cause = "this is the combined diff of a merge; " + mergeAdvice
	case strings.HasPrefix(text, "*** ") && s.next().startsWith("--- "):
		cause = "this is a context diff; make a unified one with `diff -u`"
	case normalLine.MatchString(text) && strings.IndexAny(s.next().text(), "<>") == 0:
		cause = "this is diff's normal format; make a unified diff with `diff -u`"
	case briefLine.MatchString(text):
		cause = "diff says that two files differ, but not how; use `git diff --no-index OLD NEW`"
	case commonLine.MatchString(text):
		cause = "diff did not look inside these folders; use `diff -ruN`"
	case graphLine.MatchString(text):
		cause = "the patch is drawn into a graph; run git log without --graph"
	case htmlLine.MatchString(text):
		cause = "this is an HTML page; download the raw patch, often at the same address with .diff added"
	case encodedLine.MatchString(text):
		cause = encodedAdvice
	case noBreakHeader.MatchString(text):
		cause = copiedFromPage + "; " + remakeAdvice
	case strings.Contains(text, "@@ -") && hunkHeader.MatchString(text):
		cause = "this hunk follows no file header, so lines above it are missing, wrapped or altered; " + remakeAdvice
	case scoreLine.MatchString(text), strings.HasPrefix(text, "old mode ") && modeLine.MatchString(text):
		cause = "the `diff --git` line above this one is missing or altered; " + remakeAdvice
	case s.atCutHeader(text):
		cause = "the patch is cut off in a header; " + remakeAdvice
	case s.nearHunk && isChangedLine(s.text()):
		cause = excerpt(s.text()) + " is outside any hunk, so the patch was cut, wrapped or edited; " + remakeAdvice
	default:
		return nil
	}
	return errorAt(s.number, "%s", cause)
}

// atCutHeader reports whether the patch ends in the first words of a header.
func (s *scanner) atCutHeader(text string) bool {
	return s.diffstat.files > 0 && s.next().done &&
		couldStartWith(text, gitHeader, "@@ -", "Index: ", "commit ", "From ", "Submodule ", "Binary files ")
}

// couldStartWith reports whether a line has one of the prefixes, or was cut off within one.
func couldStartWith(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		return strings.HasPrefix(text, prefix) || strings.HasPrefix(prefix, text)
	})
}

// isChangedLine tells an added or removed line from a rule, a signature or a
// MIME boundary.
func isChangedLine(text string) bool {
	text = strings.TrimRight(text, " ")
	return text != "--" && text != "---" && !strings.HasPrefix(text, "----") && strings.IndexAny(text, "+-") == 0
}

// A diffstatCheck compares the entries of the last commit with its diffstat, which
// reveals a patch that is cut between two files or hunks.
type diffstatCheck struct {
	line                 int // of the diffstat's summary
	wantFiles, wantAdded int
	files, added         int
}

func (t *diffstatCheck) expect(summary string, line int) {
	m := statSummary.FindStringSubmatch(summary)
	*t = diffstatCheck{line: line}
	// A count that is absent is 0.
	t.wantFiles, _ = strconv.Atoi(m[1])
	t.wantAdded, _ = strconv.Atoi(m[2])
}

func (t *diffstatCheck) count(e *entry) {
	t.files++
	if t.wantAdded > 0 {
		t.added += len(e.Added())
	}
}

// checkEnd returns an error if the text ended too soon, or held no patch.
func (s *scanner) checkEnd() error {
	t, messages := s.diffstat, len(s.commits)-1
	switch {
	case s.announced > 0:
		return errorAt(s.announced, "the patch is cut off after this header, or is no unified diff; %s", remakeAdvice)
	case messages > 0 && t.files > 0 && (t.files < t.wantFiles || t.added < t.wantAdded):
		const cause = "the patch is cut off: this summary counts %d files and %d added lines, but %d and %d follow; %s"
		return errorAt(t.line, cause, t.wantFiles, t.wantAdded, t.files, t.added, remakeAdvice)
	case t.files == 0 && t.wantFiles > 0 && (messages > 0 || s.entries == 0):
		return errorAt(t.line, "no diff follows this summary, so the patch is cut off or was made with --stat alone; "+
			"add -p to the git command")
	case s.entries > 0:
		return nil
	case s.prose.number > 0:
		return errorAt(s.prose.number,
			"%s is no patch, and none follows; make one with `git diff`, `git format-patch` or `diff -u`",
			excerpt(s.prose.text()))
	case messages > 1 && s.commits[1].logged:
		return errors.New("these commits have no diffs; use `git log -p`")
	case messages == 1 && s.commits[1].merge:
		return errors.New("git shows no diff for this merge commit; " + mergeAdvice)
	}
	return nil
}
