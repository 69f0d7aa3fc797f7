package account

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsURL reports whether a target is a web address, not a range or a file.
func IsURL(target string) bool {
	target = strings.ToLower(strings.TrimSpace(target))
	return strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://")
}

// PullRequest returns the pull request at an address as copied from a browser or the API. An address on a server that
// is not configured is an ErrSettings.
func (r Resolver) PullRequest(address string) (Location, error) {
	a, path, err := r.locate(address, "https://github.com/owner/repo/pull/7")
	if err != nil {
		return Location{}, err
	}
	if ref, ok := a.parsePullRequest(path); ok {
		return a.At(ref), nil
	}
	var hint string
	if a.publicURL == "" {
		hint = " (" + a.URLSetting() + " must include any sub-path)"
	}
	return Location{}, SettingsErrorf("%s%s is not a pull request; give an address like %s/owner/repo%s7%s",
		a.URL, path, a.URL, a.pullPath, hint)
}

// sshAddress matches both spellings of an SSH clone URL. It captures the host of each, and then the path.
var sshAddress = regexp.MustCompile(
	`^(?:ssh://(?:[\w.-]+@)?([\w.-]+)(?::\d+)?/|[\w.-]+@([\w.-]+):/?)([\w.-]+(?:/[\w.-]+)+)/?$`,
)

// Scope returns the repository or the owner at an address as copied from a browser, the API or a clone button. An
// owner's Ref has no Repo. An address on a server that is not configured is an ErrSettings.
func (r Resolver) Scope(address string) (Location, error) {
	if m := sshAddress.FindStringSubmatch(strings.TrimSpace(address)); m != nil {
		return r.cloneSource(cmp.Or(m[1], m[2]), m[3])
	}
	a, path, err := r.locate(address, "https://github.com/owner/repo")
	if err != nil {
		return Location{}, err
	}
	if ref, ok := a.parseScope(path); ok && a.validRef(ref) {
		return a.At(ref), nil
	}
	return Location{}, a.notAScope(path)
}

// cloneSource finds the server by its host alone, since SSH has its own port and no sub-path.
func (r Resolver) cloneSource(host, path string) (Location, error) {
	accounts, _, err := r.accounts()
	if err != nil {
		return Location{}, err
	}
	accounts = slices.DeleteFunc(accounts, func(a Account) bool {
		u, err := url.Parse(a.URL)
		return err != nil || !strings.EqualFold(u.Hostname(), host)
	})
	if len(accounts) != 1 {
		return Location{}, SettingsErrorf(
			"%s is not the host of exactly one configured forge; give the repository's web address", host)
	}
	if ref, ok := accounts[0].parseRepository(strings.TrimSuffix(path, ".git")); ok {
		return accounts[0].At(ref), nil
	}
	return Location{}, accounts[0].notAScope("/" + path)
}

func (a Account) notAScope(path string) error {
	return SettingsErrorf(
		"%s%s is not a repository or an organisation; give an address like %[1]s/owner/repo or %[1]s/owner", a.URL, path)
}

// locate returns the account for the server that a web address is on, and the path below the server's home page.
func (r Resolver) locate(address, example string) (Account, string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !IsURL(address) || u.Hostname() == "" || strings.ContainsFunc(u.Host, isInvisible) {
		return Account{}, "", SettingsErrorf("that is not a web address; give one like %s", example)
	}
	if u.User != nil {
		return Account{}, "", SettingsErrorf("the address holds a user name or a password; remove it, and set %s",
			TokenSettings())
	}
	accounts, _, err := r.accounts()
	if err != nil {
		return Account{}, "", err
	}
	// Of two servers on one host, the one with the longer path is the closer match.
	slices.SortStableFunc(accounts, func(a, b Account) int { return len(b.URL) - len(a.URL) })
	var known []string
	for _, a := range accounts {
		if path, ok := a.pathOf(u); ok {
			return a, path, nil
		}
		known = append(known, a.URL)
	}
	home, setting := guessServer(u)
	return Account{}, "", SettingsErrorf(
		"%s is not a configured forge, and sotto connects only to those (%s); to use it, set %s to %[1]s",
		home, strings.Join(known, ", "), setting)
}

func isInvisible(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) }

// pathOf returns what follows the account's own address in u. It reports false if u is on another server.
func (a Account) pathOf(u *url.URL) (string, bool) {
	origin, err := a.normalise(u.Scheme + "://" + u.Host)
	if err != nil {
		return "", false
	}
	path, ok := strings.CutPrefix(origin+u.EscapedPath(), a.URL)
	return path, ok && (path == "" || path[0] == '/')
}

// guessServer returns the likely home page of a server that is not configured, and the setting that should name it.
func guessServer(u *url.URL) (home, setting string) {
	origin := u.Scheme + "://" + u.Host
	for _, d := range drivers {
		if d.sameServer(origin, d.publicURL) {
			return d.publicURL, d.URLSetting()
		}
		// The shortest sub-path wins, because its forge accounts for the most of the address.
		m := d.unknownPullAddress.FindStringSubmatch(u.EscapedPath())
		if m != nil && (home == "" || len(origin+m[1]) < len(home)) {
			home = origin + m[1]
			setting = d.URLSetting()
		}
	}
	return cmp.Or(home, origin), cmp.Or(setting, joinDrivers(" or ", (*Driver).URLSetting))
}
