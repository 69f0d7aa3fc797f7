package account_test

import (
	"testing"

	"sotto/internal/config"
	"sotto/internal/testbed/expect"
)

func TestScopesAsPeopleCopyThem(t *testing.T) {
	s := config.Settings{GiteaURL: "https://tea.test/git", GiteaToken: "tea", GitHubToken: "hub"}
	for want, addresses := range map[string][]string{
		"github o/r.js#0": {
			"https://github.com/o/r.js", " https://www.github.com/o/r.js/\n", "https://github.com/o/r.js.git",
			"https://github.com/o/r.js/pulls?q=x",
			"https://github.com/o/r.js/pull/7", "https://api.github.com/repos/o/r.js", "git@github.com:o/r.js.git",
		},
		"github o/#0": {
			"https://github.com/o", "https://github.com/o/?tab=x", "https://github.com/orgs/o/people",
			"https://github.com/organizations/o/settings/hooks",
		},
		"github org/r#0": {"https://github.com/org/r"},
		"gitea o/r#0": {
			"https://tea.test/git/o/r", "https://tea.test/git/o/r.git/", "https://tea.test/git/o/r/src/branch/main",
			"https://tea.test/git/api/v1/repos/o/r", "ssh://git@Tea.test:2222/o/r.git",
		},
		"gitea o/#0": {
			"https://tea.test/git/o", "https://tea.test/git/org/o/dashboard",
			"https://tea.test/git/o/-/projects", "https://tea.test/git/api/v1/orgs/o",
		},
		"gitea repos/r#0": {"https://tea.test/git/repos/r"},
	} {
		for _, address := range addresses {
			at, err := resolver(s, "").Scope(address)
			expect.NoError(t, err)
			expect.Equal(t, address, at.Kind+" "+at.Ref.String(), want)
		}
	}
	for address, advice := range map[string]string{
		"o/r":                              "not a web address",
		"https://me:secret@github.com/o/r": "remove it",
		"ssh://me:secret@github.com/o/r":   "not a web address",
		"https://github.com":               "not a repository or an organisation",
		"https://github.com/orgs":          "not a repository or an organisation",
		"https://github.com/o/..":          "not a repository or an organisation",
		"https://github.com/o//r":          "not a repository or an organisation",
		"https://github.com/o/.git":        "not a repository or an organisation",
		"https://github.com/o/a%2Fb":       "not a repository or an organisation",
		"https://other.test/o/r":           "not a configured forge",
		"https://tea.test/o/r":             "not a configured forge",
		"git@other.test:o/r.git":           "web address",
	} {
		_, err := resolver(s, "").Scope(address)
		wantUsage(t, err, advice)
	}
}
