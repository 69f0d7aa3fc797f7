package prove

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const (
	// maxPatchBytes keeps a fix small enough to fit in a comment beside its marker.
	maxPatchBytes = 4000
	// nearLines is how far from a finding's lines an edit outside their function may be.
	nearLines = 3
)

// An edit replaces a text that the finding's file has once.
type edit struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// fixed returns the finding's file with the model's edits or, if it gave none, with the finding's suggestion.
// If that cannot be done, mistake tells the model why.
func (s *subject) fixed(edits []edit) (text, mistake string) {
	f, source := s.finding, s.source.Source
	endings := strings.NewReplacer("\r\n", "\n")
	if strings.Contains(source, "\r\n") {
		endings = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
	}
	if len(edits) == 0 {
		if f.Suggestion == "" {
			return "", "Give a fix too, so that the test can be seen to pass."
		}
		before, after := s.around()
		return before + endings.Replace(strings.TrimSuffix(f.Suggestion, "\r")) + after, ""
	}
	var changes []udiff.Edit
	for _, e := range edits {
		old := endings.Replace(e.Old)
		if old == "" || strings.Count(source, old) != 1 {
			return "", "Each old text of the fix must be in the file exactly once. Copy it with its indentation."
		}
		at := strings.Index(source, old)
		changes = append(changes, udiff.Edit{Start: at, End: at + len(old), New: endings.Replace(e.New)})
	}
	text, err := udiff.Apply(source, changes)
	switch {
	case err != nil:
		return "", "The fix's edits must not overlap."
	case !slices.ContainsFunc(changes, s.isAtFinding):
		return "", "The fix must change the code that the finding is about."
	case len(s.patch(text)) > maxPatchBytes:
		return "", "The fix is too long."
	}
	return text, ""
}

// isAtFinding reports whether an edit changes something in the finding's function, or next to its lines.
func (s *subject) isAtFinding(e udiff.Edit) bool {
	source, first, last := s.source.Source, s.finding.StartLine-nearLines, s.finding.EndLine+nearLines
	if function := s.function(); !function.IsZero() {
		first, last = min(first, function.StartLine()), max(last, function.EndLine())
	}
	line := func(offset int) int { return strings.Count(source[:offset], "\n") + 1 }
	return source[e.Start:e.End] != e.New && line(e.Start) <= last && first <= line(e.End)
}

// around returns the file's text before the finding's lines, and its text from the end of the last of them.
func (s *subject) around() (before, after string) {
	lines := strings.SplitAfter(s.source.Source, "\n")
	last := lines[s.finding.EndLine-1]
	return strings.Join(lines[:s.finding.StartLine-1], ""),
		last[len(strings.TrimRight(last, "\r\n")):] + strings.Join(lines[s.finding.EndLine:], "")
}

// patch returns the hunks that turn the finding's file into a text.
func (s *subject) patch(text string) string {
	diff := udiff.Unified("old", "new", s.source.Source, text)
	return diff[max(strings.Index(diff, "@@"), 0):]
}

// suggestion returns what a text has in place of the finding's lines, or "" if it differs anywhere else.
func (s *subject) suggestion(text string) string {
	before, after := s.around()
	rest, starts := strings.CutPrefix(text, before)
	if lines, ends := strings.CutSuffix(rest, after); starts && ends {
		if strings.HasSuffix(s.finding.Code, "\r") && lines != "" {
			lines += "\r"
		}
		return lines
	}
	return ""
}
