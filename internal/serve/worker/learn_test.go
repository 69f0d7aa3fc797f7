package worker

import (
	"log/slog"
	"testing"
	"time"

	"sotto/internal/feedback/learned"
	"sotto/internal/feedback/outcome"
	"sotto/internal/store"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestAMergeTeachesOnceAtHomeAndNotInTheShadow(t *testing.T) {
	ctx := t.Context()
	db, err := store.Open(ctx, t.TempDir(), "")
	expect.NoError(t, err)
	defer db.Close()
	j := &job{Worker: &Worker{Store: db}, log: slog.New(slog.DiscardHandler)}
	merge := func(repository string, number int) (recordsAndLessons []int) {
		expect.NoError(t, j.saveOutcome(ctx, outcome.Pull{
			Repository: repository, Number: number, Head: "abc", Merged: time.Unix(1, 0),
			Comments: []outcome.Comment{{Ignored: true, Finding: models.Finding{Fingerprint: "v1:a"}}},
		}))
		pulls, err := outcome.Load(ctx, db, "", time.Time{})
		expect.NoError(t, err)
		lessons, err := learned.Load(ctx, db, "")
		expect.NoError(t, err)
		return []int{len(pulls), len(lessons)}
	}
	j.Settings.Shadow = true
	expect.Equal(t, "in shadow mode", merge("gitea/team/app", 1), []int{1, 0})
	j.Settings.Shadow = false
	expect.Equal(t, "out of it", merge("gitea/team/app", 1), []int{1, 1})
	expect.Equal(t, "after a rename", merge("gitea/team/renamed", 1), []int{1, 1})
	expect.Equal(t, "another pull request", merge("gitea/team/renamed", 2), []int{2, 2})
}
