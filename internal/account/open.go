package account

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"sotto/forge"
)

// pullPath matches the path of a pull request's page, any of its tabs, or its
// place in the API, below the forge's own path.
var pullPath = regexp.MustCompile(
	`^/?(?:(?:api/v[13]/)?repos/)?([\w.-]+)/([\w.-]+)/pulls?/(\d+)(?:\.diff|\.patch|/.*)?$`,
)

// IsURL reports whether a target is a web address, not a range or a file.
func IsURL(target string) bool {
	target = strings.ToLower(strings.TrimSpace(target))
	return strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://")
}

// Open returns the pull request at an address as copied from a browser or the
// API. An address on a server that is not configured is an ErrSettings.
func Open(s Settings, prURL string) (Target, error) {
	account, path, err := locate(s, prURL, "https://github.com/owner/repo/pull/7")
	if err != nil {
		return Target{}, err
	}
	ref, ok := parseRef(path)
	if !ok {
		return Target{}, account.notAPullRequest(path)
	}
	return account.Target(ref), nil
}

// locate returns the forge that an address is on, and the path below it.
func locate(s Settings, address, example string) (Account, string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !IsURL(address) || u.Hostname() == "" || strings.ContainsFunc(u.Host, invisible) {
		return Account{}, "", usagef("that is not a web address; give one like %s", example)
	}
	if u.User != nil {
		return Account{}, "", usagef(
			"the address holds a user name or a password; remove it, and set SOTTO_GITEA_TOKEN or SOTTO_GITHUB_TOKEN")
	}
	all, _, err := accounts(s)
	if err != nil {
		return Account{}, "", err
	}
	// Of two forges on one host, the one with the longer path is the closer match.
	slices.SortStableFunc(all, func(a, b Account) int { return len(b.URL) - len(a.URL) })
	for _, account := range all {
		if path, ok := account.below(u); ok {
			return account, path, nil
		}
	}
	return Account{}, "", notConfigured(u, all)
}

func invisible(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) }

// below returns what follows the account's own address in u.
func (a Account) below(u *url.URL) (string, bool) {
	origin, err := home(a.Kind, "", u.Scheme+"://"+u.Host)
	if err != nil {
		return "", false
	}
	rest, ok := strings.CutPrefix(origin+u.EscapedPath(), a.URL)
	return rest, ok && (rest == "" || rest[0] == '/')
}

var nameLetters = regexp.MustCompile(`^[\w.-]{1,100}$`)

// validName reports whether an owner or a repository could have that name.
func validName(name string) bool {
	return nameLetters.MatchString(name) && strings.Trim(name, ".") != ""
}

func parseRef(path string) (forge.Ref, bool) {
	m := pullPath.FindStringSubmatch(path)
	if m == nil || !validName(m[1]) || !validName(m[2]) {
		return forge.Ref{}, false
	}
	number, err := strconv.Atoi(m[3])
	return forge.Ref{Owner: m[1], Repo: m[2], Number: number}, err == nil && number > 0
}

func (a Account) notAPullRequest(path string) error {
	if a.Kind == GitHub {
		return usagef("%s%s is not a pull request; give an address like %[1]s/owner/repo/pull/7", a.URL, path)
	}
	return usagef("%s%s is not a pull request; give an address like %[1]s/owner/repo/pulls/7 (SOTTO_GITEA_URL must "+
		"include any sub-path)", a.URL, path)
}

// pullPage splits the path of a pull request's page into the forge's own path
// and the word that tells the forges apart.
var pullPage = regexp.MustCompile(`^(.*?)(?:/api/(v[13])/repos)?/[^/]+/[^/]+/(pulls?)/\d+`)

// notConfigured names the setting that would let sotto connect to u.
func notConfigured(u *url.URL, all []Account) error {
	base, setting := u.Scheme+"://"+u.Host, "SOTTO_GITEA_URL or SOTTO_GITHUB_URL"
	if m := pullPage.FindStringSubmatch(u.EscapedPath()); m != nil {
		base, setting = base+m[1], "SOTTO_GITEA_URL"
		if site, _ := home(GitHub, "", base); m[2] == "v3" || m[3] == "pull" || site == publicGitHub {
			setting = "SOTTO_GITHUB_URL"
		}
	}
	known := make([]string, len(all))
	for i, account := range all {
		known[i] = account.URL
	}
	return usagef("%s is not a configured forge, and sotto connects only to those (%s); to use it, set %s to %[1]s",
		base, strings.Join(known, ", "), setting)
}
