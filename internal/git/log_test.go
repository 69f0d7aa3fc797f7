package git

import (
	"reflect"
	"strings"
	"testing"

	"sotto/internal/testbed/gitrepo"
)

func TestMessagesByPath(t *testing.T) {
	repo := gitrepo.New(t)
	repo.Write("old", "0\n")
	repo.Commit("Start")
	repo.Git("switch", "--quiet", "--create", "work")
	repo.Write("a é", "1\n")
	repo.Write("b", "1\n")
	const both = "Both\n\nWhy: it is due.\nBREAKING-CHANGE: b is gone"
	repo.Commit(both + "\n\nSigned-off-by: A <a@example.com>\nChange-Id: I12\n(cherry picked from commit 1a)")
	repo.Git("commit", "--quiet", "--allow-empty", "-m", "Nothing")
	repo.Write("c", "2\n")
	repo.Git("add", "c")
	repo.Git("commit", "--quiet", "--allow-empty-message", "-m", "")
	repo.Write("b", "3\n")
	repo.Git("mv", "old", "new")
	repo.Commit("Last\n\n" + strings.Repeat("word ", 1000))
	repo.Git("config", "format.pretty", "fuller")
	repo.Git("config", "color.ui", "always")

	diff := must(open(t, repo.Dir).Range(t.Context(), "main..work"))(t)
	last := "Last\n\n" + strings.Repeat("word ", 298) + "[cut]"
	want := map[string][]string{"a é": {both}, "b": {both, last}, "old": {last}, "new": {last}}
	if got := must(diff.MessagesByPath(t.Context()))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
