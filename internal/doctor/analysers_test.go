package doctor

import (
	"testing"

	"sotto/internal/config"
	"sotto/internal/testbed/gitrepo"
)

func TestAnalysersThatWouldHelpAreNamed(t *testing.T) {
	t.Parallel()
	repo, s := gitrepo.New(t), config.Defaults()
	repo.Write("src/a.toy", "1\n")
	repo.Write("vendor/b.other", "1\n")
	repo.Commit("Start")
	s.Analysers = []config.Analyser{
		{Name: "here", Programs: []string{"git"}, Files: []string{"*.toy"}},
		{Name: "toylint", Files: []string{"*.toy"}, Install: "get toylint"},
		{Name: "otherlint", Files: []string{"*.other"}},
	}
	wantChecks(t, checkAnalysers(t.Context(), s, repo.Dir), "^ok analysers: installed: .*here",
		"^warning analysers: toylint .* src/a.toy.* => put toylint on PATH, for example with `get toylint`", "^warning")
}
