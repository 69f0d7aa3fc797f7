package git

import (
	"reflect"
	"testing"

	"sotto/internal/testbed/gitrepo"
)

func TestSubjectsByPath(t *testing.T) {
	repo := gitrepo.New(t)
	repo.Write("old", "0\n")
	repo.Commit("Start")
	repo.Git("switch", "--quiet", "--create", "work")
	repo.Write("a é", "1\n")
	repo.Write("b", "1\n")
	repo.Commit("Both")
	repo.Git("commit", "--quiet", "--allow-empty", "-m", "Nothing")
	repo.Write("c", "2\n")
	repo.Git("add", "c")
	repo.Git("commit", "--quiet", "--allow-empty-message", "-m", "")
	repo.Write("b", "3\n")
	repo.Git("mv", "old", "new")
	repo.Commit("Last")
	repo.Git("config", "format.pretty", "fuller")
	repo.Git("config", "color.ui", "always")

	diff := must(open(t, repo.Dir).Range(t.Context(), "main..work"))(t)
	want := map[string][]string{"a é": {"Both"}, "b": {"Both", "Last"}, "c": {""}, "old": {"Last"}, "new": {"Last"}}
	if got := must(diff.SubjectsByPath(t.Context()))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
