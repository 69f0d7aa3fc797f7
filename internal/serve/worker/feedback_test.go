package worker_test

import (
	"testing"
	"time"

	"sotto/internal/feedback/learned"
	"sotto/internal/feedback/outcome"
	"sotto/internal/testbed/expect"
)

func (f *fixture) outcomes() []outcome.Pull {
	pulls, err := outcome.Load(f.t.Context(), f.Store, "", time.Time{})
	expect.NoError(f.t, err)
	return pulls
}

// lessons returns the source of each lesson, by its finding's file.
func (f *fixture) lessons() map[string]string {
	lessons, err := learned.Load(f.t.Context(), f.Store, "")
	expect.NoError(f.t, err)
	sources := map[string]string{}
	for _, l := range lessons {
		sources[l.Finding.Path] += l.Source
	}
	return sources
}

func TestAnIgnoreTeachesAtOnceAndAMergeTeachesOnce(t *testing.T) {
	f := onGitHub(t)
	pr := f.bed.OpenPullRequest(nil, files{"fixed.py": buggy, "ignored.py": "boom(\"critical\")\n"})
	f.handle(pr)
	f.ignore(pr, "ignored.py")
	f.handle(pr)
	expect.Equal(t, "lessons", f.lessons(), map[string]string{"ignored.py": learned.Ignored})

	pr.Push(files{"fixed.py": "start()\ncalm()\nfinish()\n"})
	pr.Merge()
	f.expectSwept(pr)
	f.handle(pr)
	f.expectSwept()
	expect.Equal(t, "lessons", f.lessons(), map[string]string{"fixed.py": learned.Changed, "ignored.py": learned.Ignored})
	for _, c := range f.outcomes()[0].Comments {
		expect.Equal(t, c.Finding.Path+" has the scores of its stored report", c.Finding.Scores != nil, true)
	}

	t.Log("A merge that was recorded under a former name of its repository is not recorded again.")
	former := f.outcomes()[0]
	former.Repository = "github/team/former"
	for _, table := range []string{"outcomes", "lessons", "merges"} {
		expect.NoError(t, f.Store.Exec(t.Context(), "DELETE FROM "+table))
	}
	expect.NoError(t, outcome.Save(t.Context(), f.Store, former))
	f.handle(pr)
	expect.Equal(t, "outcomes and lessons", []int{len(f.outcomes()), len(f.lessons())}, []int{1, 0})
}
