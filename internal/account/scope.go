package account

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"sotto/forge"
)

// OpenScope returns the repository or the organisation at an address, as copied
// from a browser, the API or a clone button. An organisation has no Repo. An
// address on a server that is not configured is an ErrSettings.
func OpenScope(s Settings, url string) (Account, forge.Ref, error) {
	var account Account
	var path string
	var err error
	if m := sshAddress.FindStringSubmatch(strings.TrimSpace(url)); m != nil {
		path = "/" + m[3]
		account, err = accountOnHost(s, cmp.Or(m[1], m[2]))
	} else {
		account, path, err = locate(s, url, "https://github.com/owner/repo")
	}
	if err != nil {
		return Account{}, forge.Ref{}, err
	}
	ref, ok := parseScope(account.Kind, path)
	if !ok {
		return Account{}, forge.Ref{},
			usagef("%s%s is not a repository or an organisation; give an address like %[1]s/owner/repo or %[1]s/owner",
				account.URL, path)
	}
	return account, ref, nil
}

// sshAddress matches both spellings of an SSH clone URL: a host, and a path.
var sshAddress = regexp.MustCompile(
	`^(?:ssh://(?:[\w.-]+@)?([\w.-]+)(?::\d+)?/|[\w.-]+@([\w.-]+):/?)([\w.-]+/[\w.-]+)/?$`,
)

// accountOnHost goes by the host's name, since SSH has its own port and no sub-path.
func accountOnHost(s Settings, host string) (Account, error) {
	all, _, err := accounts(s)
	if err != nil {
		return Account{}, err
	}
	all = slices.DeleteFunc(all, func(a Account) bool {
		u, err := url.Parse(a.URL)
		return err != nil || !strings.EqualFold(u.Hostname(), host)
	})
	if len(all) != 1 {
		return Account{}, usagef("%s is not the host of exactly one configured forge; give the repository's web address",
			host)
	}
	return all[0], nil
}

// parseScope reads what follows the forge's own path.
func parseScope(kind, path string) (forge.Ref, bool) {
	// The first words that are no owner's name.
	repos, orgs := []string{"api/v1/repos"}, []string{"api/v1/orgs", "orgs", "org"}
	if kind == GitHub {
		repos, orgs = []string{"api/v3/repos", "repos"}, []string{"api/v3/orgs", "orgs", "organizations"}
	}
	path = strings.Trim(path, "/") + "/"
	for _, prefix := range orgs {
		if rest, ok := strings.CutPrefix(path, prefix+"/"); ok {
			owner, _, _ := strings.Cut(rest, "/")
			return forge.Ref{Owner: owner}, validName(owner)
		}
	}
	if at := slices.IndexFunc(repos, func(prefix string) bool { return strings.HasPrefix(path, prefix+"/") }); at >= 0 {
		path = path[len(repos[at])+1:]
	}
	owner, rest, _ := strings.Cut(path, "/")
	repo, _, _ := strings.Cut(rest, "/")
	if rest == "" || kind == Gitea && repo == "-" { // Gitea has an owner's tabs below /-/.
		return forge.Ref{Owner: owner}, validName(owner)
	}
	repo = strings.TrimSuffix(repo, ".git")
	return forge.Ref{Owner: owner, Repo: repo}, validName(owner) && validName(repo)
}
