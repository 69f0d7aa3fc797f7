package review

import (
	"slices"
	"strings"

	"sotto/internal/source/codeline"
	"sotto/models"
)

// A comparableFinding is a finding whose words and code have been split, to be compared with lessons.
type comparableFinding struct {
	models.Finding
	wording wording
	// lines holds the lines of its code that could identify a place.
	lines []string
}

func newComparable(f models.Finding) *comparableFinding {
	t := &comparableFinding{Finding: f, wording: wordingOf(f)}
	for line := range strings.Lines(f.Code) {
		if !codeline.Commonplace(line) {
			t.lines = append(t.lines, codeline.Squeeze(line))
		}
	}
	return t
}

// sameCode reports whether a later finding repeats this one on the same code. On
// the very same lines of the same file its words may differ, since a model rewords
// itself, but it must be of the same category and no graver. Elsewhere, and on
// commonplace lines, the two must make the same claim.
func (t *comparableFinding) sameCode(later *comparableFinding) bool {
	agree := func() bool { return t.wording.sameClaim(later.wording) }
	switch {
	case !placed(later.Finding):
		return t.Fingerprint == later.Fingerprint && agree()
	case t.Fingerprint == later.Fingerprint, slices.ContainsFunc(t.AlsoAt, func(at models.Place) bool {
		return at.Fingerprint == later.Fingerprint
	}):
		besideRemoval := later.Fingerprint != codeFingerprint(later.Finding)
		reworded := t.Category == later.Category && t.Severity.AtLeast(later.Severity)
		return (len(later.lines) > 0 || besideRemoval) && reworded || agree()
	case t.Path == later.Path:
		return slices.ContainsFunc(t.lines, func(line string) bool { return slices.Contains(later.lines, line) }) && agree()
	default:
		return len(t.lines) > 0 && slices.Equal(t.lines, later.lines) && agree()
	}
}

// like reports whether two findings are of one kind, wherever they stand.
func (t *comparableFinding) like(other *comparableFinding) bool {
	if t.Category == other.Category && t.Fingerprint == other.Fingerprint {
		return t.wording.sameClaim(other.wording)
	}
	return t.wording.sameKind(other.wording)
}
