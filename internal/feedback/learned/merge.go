package learned

import "sotto/internal/feedback/outcome"

// FromMerge returns what a merged pull request teaches. A comment that led to neither a change
// nor a response from someone with write access teaches nothing, since it may not have been read.
func FromMerge(pull outcome.Pull) (lessons []Lesson) {
	for _, c := range pull.Comments {
		if l, ok := FromComment(pull, c); ok {
			lessons = append(lessons, l)
		}
	}
	return lessons
}

// FromComment returns what one of a merged pull request's comments teaches, if anything.
func FromComment(pull outcome.Pull, c outcome.Comment) (Lesson, bool) {
	l := Lesson{Repository: pull.Repository, Pull: pull.Number, Finding: c.Finding, URL: c.URL, Time: pull.Merged}
	switch {
	case c.Ignored:
		l.Source = Ignored
	case c.Down > c.Up:
		l.Source = Reaction
	case c.ActedOn():
		l.Source, l.Accepted = Changed, true
	case c.Up > c.Down:
		l.Source, l.Accepted = Reaction, true
	case c.Rejected():
		l.Source = Resolved
	}
	return l.WithID(), l.Source != "" && c.Finding.Fingerprint != ""
}
