package learned_test

import (
	"fmt"
	"testing"

	"sotto/internal/feedback/learned"
	"sotto/internal/feedback/outcome"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestWhatACommentTeaches(t *testing.T) {
	for _, c := range []struct {
		outcome.Comment
		want string
	}{
		{outcome.Comment{Fate: outcome.Changed}, "changed true"},
		{outcome.Comment{Fate: outcome.Changed, Resolved: true}, "changed true"},
		{outcome.Comment{Fate: outcome.Changed, Ignored: true}, "ignored false"},
		{outcome.Comment{Fate: outcome.Changed, Down: 1}, "reaction false"},
		{outcome.Comment{Fate: outcome.Kept, Resolved: true}, "resolved false"},
		{outcome.Comment{Fate: outcome.Kept, Resolved: true, Up: 1}, "reaction true"},
		{outcome.Comment{Fate: outcome.Kept}, ""},
		{outcome.Comment{Fate: outcome.Kept, Reactions: map[string]int{"-1": 9}}, ""}, // From readers.
		{outcome.Comment{Fate: outcome.Unknown, Resolved: true}, ""},
	} {
		got := ""
		c.Finding.Fingerprint = "v1:a"
		for _, l := range learned.FromMerge(outcome.Pull{Comments: []outcome.Comment{c.Comment}}) {
			got += fmt.Sprint(l.Source, " ", l.Accepted)
		}
		expect.Equal(t, fmt.Sprintf("%+v", c.Comment), got, c.want)
	}
}

func TestRejectionsAddUpOnlyWithinARepository(t *testing.T) {
	var lessons []learned.Lesson
	for i, repository := range []string{"gitea/a/b", "gitea/a/c", "gitea/a/b", "gitea/a/b"} {
		f := models.Finding{Title: "The error is ignored", Severity: models.SeverityMajor}
		lessons = append(lessons, learned.Lesson{
			ID: fmt.Sprint(i), Repository: repository, Pull: i, Finding: f, Source: learned.Resolved,
		})
	}
	expect.Equal(t, "two and one", learned.InForce(lessons[:3]), map[string]bool{})
	expect.Equal(t, "three and one", learned.InForce(lessons), map[string]bool{"0": true, "2": true, "3": true})
}
