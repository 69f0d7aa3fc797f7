package review

import (
	"fmt"
	"slices"
	"strings"

	"sotto/models"
)

const (
	// It takes this many rejections, in this many changes, to silence a kind of finding.
	leastRejections, leastChanges = 3, 2
	// acceptedWeight is how many rejections one accepted finding cancels: hiding
	// a defect costs more than repeating a false alarm.
	acceptedWeight = 2
	// mostNamed is how many lessons a detail names.
	mostNamed = 5
)

// A Lesson is an earlier finding, and what the repository's writers made of it.
type Lesson struct {
	// ID names it in the Detail of a finding that it drops.
	ID      string
	Finding models.Finding
	// Change tells the pull request that it came from apart from the others.
	Change   int
	Accepted bool
	// Explicit is true of a rejection that asked not to hear of this code again.
	Explicit bool
}

// LessonsInForce reports of each of a repository's lessons whether it drops findings:
// by itself, or with the rejections that are like it. An accepted one never
// does, nor one about a blocker or a security finding.
func LessonsInForce(lessons []Lesson) []bool {
	m, inForce := newMemory(lessons), make([]bool, len(lessons))
	for i, l := range m {
		inForce[i] = l.rejects() && (l.Explicit || m.consensus(l.traits) != nil)
	}
	return inForce
}

// vital reports whether a finding is too important to be learned away.
func vital(f models.Finding) bool {
	return f.Severity == models.SeverityBlocker || f.Category == "security"
}

// A memory is some lessons, ready to be compared with findings.
type memory []*remembered

type remembered struct {
	Lesson
	traits *traits
}

func (l *remembered) rejects() bool { return !l.Accepted && !vital(l.Finding) }

func newMemory(lessons []Lesson) memory {
	m := make(memory, len(lessons))
	for i, l := range lessons {
		m[i] = &remembered{l, traitsOf(l.Finding)}
	}
	return m
}

// drops gives a finding its reason, if the lessons silence it.
func (m memory) drops(f *models.Finding) bool {
	if len(m) == 0 || vital(*f) || f.Scores == nil { // What no judge scored is proven.
		return false
	}
	t := traitsOf(*f)
	if i := slices.IndexFunc(m, func(l *remembered) bool {
		return l.Explicit && l.rejects() && l.traits.sameCode(t)
	}); i >= 0 {
		f.Reason, f.Detail = models.ReasonLearned,
			fmt.Sprintf("a finding on this code was dismissed before (lesson %s)", m[i].ID)
		return true
	}
	ids := m.consensus(t)
	if ids == nil {
		return false
	}
	f.Reason, f.Detail = models.ReasonLearned, fmt.Sprintf("%d findings like it were rejected (lessons %s)", len(ids),
		strings.Join(ids[:min(len(ids), mostNamed)], ", "))
	return true
}

// consensus returns the IDs of the rejections that are like a finding, or nil
// if they are too few or are outweighed. Rejecting a trifle says nothing of a graver claim.
func (m memory) consensus(t *traits) (ids []string) {
	accepted, changes := 0, map[int]bool{}
	for _, l := range m {
		switch {
		case !l.traits.like(t):
		case l.Accepted:
			accepted++
		case l.rejects() && l.Finding.Severity.AtLeast(t.Severity):
			ids, changes[l.Change] = append(ids, l.ID), true
		}
	}
	if len(ids) < leastRejections || len(changes) < leastChanges || len(ids) <= acceptedWeight*accepted {
		return nil
	}
	return ids
}
