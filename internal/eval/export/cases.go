package export

import (
	"fmt"
	"slices"

	"sotto/internal/eval"
	"sotto/internal/feedback/outcome"
	"sotto/internal/source/pathkind"
	"sotto/models"
)

// Cases returns a case for each diff that people's answers label. An accepted
// comment is a defect at its lines. A rejected one shows only that its claim was
// unwanted, so its diff is taken for clean only if nothing else was held against
// the file.
func (r Feedback) Cases() (cases []eval.Case, counts Counts) {
	for _, pull := range r.Pulls {
		first := len(cases)
		for _, c := range pull.Comments {
			l, ok := r.label(pull, c)
			if !ok || !l.Accepted && !r.clean(pull, c.Finding.Path) {
				counts.LeftOut++
				continue
			} else if slices.ContainsFunc(cases[first:], func(made eval.Case) bool {
				return made.Diff == c.Patch || slices.Contains(made.Expected, defectOf(c.Finding))
			}) {
				continue
			}
			counts.count(l.Accepted)
			cases = append(cases, eval.Case{
				ID:       fmt.Sprintf("%s#%d-%d", pull.Repository, pull.Number, len(cases)-first+1),
				Language: pathkind.Language(c.Finding.Path),
				Title:    pull.Title, Diff: c.Patch, Expected: r.defects(pull, c),
			})
		}
	}
	return cases, counts
}

// defects returns the accepted comments that are on the same commit as of, and whose lines its diff shows.
func (r Feedback) defects(pull outcome.Pull, of outcome.Comment) []eval.Defect {
	own, _ := r.label(pull, of)
	defects := []eval.Defect{}
	for _, c := range pull.Comments {
		l, ok := r.label(pull, c)
		sameDiff := c.Commit == of.Commit || c.Patch == of.Patch
		if ok && l.Accepted && sameDiff && shows(own.change, c.Finding) {
			defects = append(defects, defectOf(c.Finding))
		}
	}
	return defects
}

func defectOf(f models.Finding) eval.Defect {
	return eval.Defect{Path: f.Path, StartLine: f.StartLine, EndLine: max(f.StartLine, f.EndLine), Note: f.Title}
}

// clean reports whether every comment on a file was rejected and merged with its
// lines as they were, and no person started a thread on it.
func (r Feedback) clean(pull outcome.Pull, path string) bool {
	return !slices.ContainsFunc(pull.Threads, func(t outcome.Thread) bool { return t.Path == path }) &&
		!slices.ContainsFunc(pull.Comments, func(c outcome.Comment) bool {
			if c.Finding.Path != path {
				return false
			}
			l, ok := r.label(pull, c)
			return !ok || l.Accepted || c.Fate != outcome.Kept
		})
}
