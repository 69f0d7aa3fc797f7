// Package export writes what people made of sotto's comments as cases for an
// evaluation, and as conversations for fine-tuning the judge.
package export

import (
	"slices"
	"strings"

	"sotto/chunker"
	"sotto/internal/feedback/learned"
	"sotto/internal/feedback/outcome"
	"sotto/models"
)

// A Record is some merged pull requests, less the lessons that people removed.
type Record struct {
	Pulls []outcome.Pull
	// Removed holds lessons' IDs.
	Removed []string
}

// A Tally counts what was written with each label, and the comments that had no part in it.
type Tally struct{ Positive, Negative, LeftOut int }

func (t *Tally) count(accepted bool) {
	if accepted {
		t.Positive++
	} else {
		t.Negative++
	}
}

// A labelled comment has a lesson, and a diff that shows its lines.
type labelled struct {
	learned.Lesson
	change models.Change
}

func (r Record) label(pull outcome.Pull, c outcome.Comment) (labelled, bool) {
	lesson, ok := learned.FromComment(pull, c)
	if !ok || slices.Contains(r.Removed, lesson.ID) {
		return labelled{}, false
	}
	change, err := chunker.Parse(strings.NewReader(c.Patch))
	change.Title = pull.Title
	return labelled{lesson, change}, err == nil && shows(change, c.Finding)
}

func shows(change models.Change, f models.Finding) bool {
	for _, file := range change.Files {
		for _, h := range file.Hunks {
			if file.Path == f.Path && slices.ContainsFunc(h.Lines, func(l models.Line) bool {
				return f.StartLine > 0 && l.Number == f.StartLine
			}) {
				return true
			}
		}
	}
	return false
}
