package forge_test

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
	"sotto/internal/testbed/gitwork"
)

func hasMerged(t *testing.T, client account.Client, ref forge.Ref, author string) (bool, error) {
	t.Helper()
	record, ok := client.(interface {
		HasMergedBy(ctx context.Context, ref forge.Ref, author string) (bool, error)
	})
	if !ok {
		t.Fatalf("%T has no HasMerged", client)
	}
	return record.HasMergedBy(t.Context(), ref, author)
}

func TestHasMerged(t *testing.T) {
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		first := bed.OpenFromFork(files{"a.txt": "a\n"}, files{"a.txt": "b\n"})
		want := func(when, author string, want bool) {
			t.Helper()
			got, err := hasMerged(t, bed.Bot, first.Ref, author)
			expect.NoError(t, err)
			expect.Equal(t, author+" "+when, got, want)
		}
		first.Close()
		openEdit(bed).Merge()
		second := bed.OpenFromFork(files{"b.txt": "a\n"}, files{"b.txt": "b\n"})
		want("with one closed and one open", "contributor", false)
		want("with one merged", bed.OtherLogin, true)
		want("for a deleted account", "", false)

		second.Merge()
		want("with one merged", "Contributor", true)
		got, err := bed.Bot.PullRequest(t.Context(), second.Ref)
		expect.NoError(t, err)
		expect.Equal(t, "open and merged", []bool{got.Open, got.Merged}, []bool{false, true})

		_, err = hasMerged(t, bed.Client(""), first.Ref, "contributor")
		wantError(t, err, forge.ErrNotFound, "_TOKEN")
	})
}

func TestTheBedMergesTheBase(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	pr := openEdit(bed)
	repo, err := gitwork.Init(t.Context(), t.TempDir())
	expect.NoError(t, err)
	check := func(parents ...string) {
		t.Helper()
		_, err := repo.Fetch(t.Context(), gitwork.Remote{
			URL: bed.URL + "/" + bed.FullName(), Authorization: gitwork.Basic(bed.BotToken),
		}, "refs/pull/1/head")
		expect.NoError(t, err)
		got, err := repo.Git(t.Context(), "show", "--no-patch", "--format=%P", "FETCH_HEAD", "FETCH_HEAD:a.txt")
		expect.NoError(t, err)
		expect.Equal(t, "parents and file", strings.Fields(got), slices.Concat(parents, strings.Fields(numbered(10, 20, 30))))
	}
	head, base := pr.Head(), pr.PushBase(files{"a.txt": numbered(20)})
	pr.MergeBase()
	check(head, base)
	pr.Rebase()
	check(base)
}

func TestHasMergedLooksPastAPageOfClosedOnes(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	pr := openEdit(bed)
	pr.Merge()
	for range pageSize(bed) {
		bed.API(bed.OtherToken, http.MethodPatch, "/issues/"+strconv.Itoa(bed.AddIssue("A question", "").Number),
			map[string]string{"state": "closed"}, nil)
	}
	before := len(bed.GitHub.Requests())
	got, err := hasMerged(t, bed.Bot, pr.Ref, bed.OtherLogin)
	expect.NoError(t, err)
	expect.Equal(t, "answer and requests", []any{got, len(bed.GitHub.Requests()) - before}, []any{true, 2})
}
