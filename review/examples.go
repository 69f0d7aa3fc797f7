package review

import (
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/models"
)

const maxExamples = 3

// pickExamples returns the newest accepted findings that differ in kind. They
// do not depend on the file, so that every prompt of a review starts alike.
func pickExamples(lessons []Lesson, p Policy) (picked []models.Finding) {
	for _, l := range lessons {
		f := l.Finding
		if len(picked) < maxExamples && l.Accepted && f.Title != "" && slices.Contains(p.Categories, f.Category) &&
			!slices.ContainsFunc(
				picked,
				func(other models.Finding) bool { return newComparable(other).like(newComparable(f)) },
			) {
			picked = append(picked, f)
		}
	}
	return picked
}

// examplesSection quotes findings within limit, which is 0 where policy wants none.
func examplesSection(examples []models.Finding, counter chunker.Counter, limit int) string {
	if limit == 0 || len(examples) == 0 {
		return ""
	}
	const heading = "Defects found in earlier changes, which this team accepted. They show what it cares about, and " +
		"are not in this change:"
	parts := make([]string, len(examples))
	for i, f := range examples {
		parts[i] = quoted(oneLine(f.Title) + ": " + oneLine(f.Evidence) + "\n" + strings.TrimSpace(f.Code))
	}
	return heading + "\n" + joinNonEmpty(fitAll(counter, parts, limit-counter.Count(heading)-len(parts)), "\n\n")
}
