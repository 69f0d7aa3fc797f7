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

// Feedback is what people did with the comments on some merged pull requests.
type Feedback struct {
	Pulls []outcome.Pull
	// Removed holds the IDs of the lessons that people removed. Their comments are left out.
	Removed []string
}

// Counts says how many items were written with each label, and how many comments were left out.
type Counts struct{ Positive, Negative, LeftOut int }

func (c *Counts) count(accepted bool) {
	if accepted {
		c.Positive++
	} else {
		c.Negative++
	}
}

// A labelled comment has a lesson, and a diff that shows its lines.
type labelled struct {
	learned.Lesson
	change models.Change
}

func (r Feedback) label(pull outcome.Pull, c outcome.Comment) (labelled, bool) {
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
