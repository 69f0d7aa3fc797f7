package outcome_test

import (
	"testing"
	"time"

	"sotto/internal/feedback/outcome"
	"sotto/internal/store"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/realpostgres"
)

func TestOutcomesAreReplacedAndFiltered(t *testing.T) {
	realpostgres.Each(t, func(t *testing.T, url string) {
		ctx := t.Context()
		s, err := store.Open(ctx, t.TempDir(), url)
		expect.NoError(t, err)
		defer s.Close()
		day := func(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }
		late := outcome.Pull{Repository: "gitea/team/app", Number: 1, Merged: day(3), Title: "nul \x00"}
		early := outcome.Pull{Repository: "gitea/team/web", Number: 1, Merged: day(2)}
		for _, p := range []outcome.Pull{{Repository: late.Repository, Number: 1, Merged: day(1)}, late, early} {
			expect.NoError(t, outcome.Save(ctx, s, p))
		}
		want := func(repository string, since time.Time, pulls ...outcome.Pull) {
			t.Helper()
			got, err := outcome.Load(ctx, s, repository, since)
			expect.NoError(t, err)
			expect.Equal(t, repository+" since "+since.String(), got, pulls)
		}
		want("", time.Time{}, early, late)
		want("", day(3), late)
		want("gitea/Team/Web", time.Time{}, early)

		late.Comments = []outcome.Comment{{Patch: "+code", Model: "m"}}
		expect.NoError(t, outcome.Save(ctx, s, late))
		whole, err := outcome.LoadWithPatches(ctx, s, late.Repository)
		expect.NoError(t, err)
		expect.Equal(t, "with patches", whole, []outcome.Pull{late})
		late.Comments[0].Patch = ""
		want(late.Repository, time.Time{}, late)

		for head, want := range map[string]string{late.Head: late.Repository, "another": ""} {
			got, err := outcome.RecordedAs(
				ctx,
				s,
				outcome.Pull{Repository: "gitea/team/renamed", Number: 1, Merged: day(3), Head: head},
			)
			expect.NoError(t, err)
			expect.Equal(t, "recorded as", got, want)
		}
	})
}
