package git_test

import (
	"slices"
	"strings"
	"testing"

	"sotto/internal/git"
	"sotto/internal/testbed/gitrepo"
)

func TestSearchTakesWordsAsData(t *testing.T) {
	r := gitrepo.New(t)
	r.Write("a/é b.go", "a.c\nabc\n--cached\nxa.c\n"+strings.Repeat("a.c ", 500)+"\n")
	r.Write("binary.go", "a.c\x00")
	r.Write("other.py", "a.c\n")
	r.Commit("Start")
	repo, err := git.Open(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	diff, err := repo.Range(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	for words, want := range map[string][]git.Match{
		"a.c,--cached": {{Path: "a/é b.go", Line: 1, Text: "a.c"}, {Path: "a/é b.go", Line: 3, Text: "--cached"}},
		"absent":       nil,
		",abc\nabc":    nil,
	} {
		var got []git.Match
		err := diff.Search(t.Context(), strings.Split(words, ","), []string{"go"}, func(m git.Match) { got = append(got, m) })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v; want %v", words, got, err, want)
		}
	}
}
