package review

import (
	"slices"
	"strings"

	"sotto/models"
	"sotto/review/internal/words"
)

// Traits are what a finding is compared with lessons by.
type traits struct {
	models.Finding
	wording wording
	// lines holds the lines of its code that could identify a place.
	lines []string
}

func traitsOf(f models.Finding) *traits {
	t := &traits{Finding: f, wording: wordingOf(f)}
	for line := range strings.Lines(f.Code) {
		if !commonplace(line) {
			t.lines = append(t.lines, strings.Join(strings.Fields(line), ""))
		}
	}
	return t
}

// commonplace reports whether a line could stand anywhere, as "} else {" and "return nil, err" could.
func commonplace(line string) bool {
	const filler = " if else then fi do done begin end try catch except finally default return break continue pass " +
		"raise throw err error ok nil null none true false 0 1 "
	return !slices.ContainsFunc(words.Split(line), func(w string) bool { return !strings.Contains(filler, " "+w+" ") })
}

// sameCode reports whether a later finding stands on the code of this one. The
// very same lines of the same file need no more, since a model rewords itself.
// Where there is doubt, the two must make the same point: the lines are
// commonplace, or only some are shared, or they are in another file.
func (t *traits) sameCode(later *traits) bool {
	agree := func() bool { return t.wording.sameClaim(later.wording) }
	switch {
	case !placed(later.Finding):
		return t.Fingerprint == later.Fingerprint && agree()
	case t.Fingerprint == later.Fingerprint, slices.ContainsFunc(t.AlsoAt, func(at models.Place) bool { return at.Fingerprint == later.Fingerprint }):
		besideRemoval := later.Fingerprint != codeFingerprint(later.Finding)
		return len(later.lines) > 0 || besideRemoval || agree()
	case t.Path == later.Path:
		return slices.ContainsFunc(t.lines, func(line string) bool { return slices.Contains(later.lines, line) }) && agree()
	default:
		return len(t.lines) > 0 && slices.Equal(t.lines, later.lines) && agree()
	}
}

// like reports whether two findings are of one kind, wherever they stand.
func (t *traits) like(other *traits) bool {
	if t.Category == other.Category && t.Fingerprint == other.Fingerprint {
		return t.wording.sameClaim(other.wording)
	}
	return t.wording.sameKind(other.wording)
}
