package account

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sotto/forge"
)

var nameLetters = regexp.MustCompile(`^[\w.-]{1,100}$`)

// invalidName reports whether no owner, group or repository could have that name.
func invalidName(name string) bool {
	return !nameLetters.MatchString(name) || strings.Trim(name, ".") == ""
}

// validRef reports whether the forge could have such an owner and, if there is one, such a repository.
func (d *Driver) validRef(ref forge.Ref) bool {
	groups := strings.Split(ref.Owner, "/")
	if len(groups) > 1 && !d.nestedOwners || slices.ContainsFunc(groups, invalidName) {
		return false
	}
	return ref.Repo == "" || !invalidName(ref.Repo)
}

// parseRepository reads "owner/repo".
func (d *Driver) parseRepository(fullName string) (forge.Ref, bool) {
	slash := strings.LastIndex(fullName, "/")
	ref := forge.Ref{Owner: fullName[:max(slash, 0)], Repo: fullName[slash+1:]}
	return ref, ref.Repo != "" && d.validRef(ref)
}

// parsePullRequest reads a path below the server's home page.
func (d *Driver) parsePullRequest(path string) (forge.Ref, bool) {
	m := d.pullAddress.FindStringSubmatch(path)
	if m == nil {
		return forge.Ref{}, false
	}
	number, err := strconv.Atoi(m[3])
	ref := forge.Ref{Owner: m[1], Repo: m[2], Number: number}
	return ref, err == nil && number > 0 && d.validRef(ref)
}

// KindOf returns the kind of forge in a repository's name, such as "gitea/team/app", or "" for a name without one, such
// as "team/app". It reports false for text that is neither.
func KindOf(name string) (kind string, ok bool) {
	first, rest, _ := strings.Cut(name, "/")
	for _, d := range drivers {
		if _, valid := d.parseRepository(rest); valid && strings.EqualFold(first, d.Kind) {
			return d.Kind, true
		}
		if _, valid := d.parseRepository(name); valid {
			ok = true
		}
	}
	return "", ok
}

// CurrentRef names a pull request as the address of its page does. That differs from pr.Ref if the forge was asked by
// a former name of the repository, to which it still answers.
func (a Account) CurrentRef(pr forge.PullRequest) forge.Ref {
	page, pageErr := url.Parse(a.RepositoryURL(pr))
	home, homeErr := url.Parse(a.URL)
	if pageErr != nil || homeErr != nil {
		return pr.Ref
	}
	fullName := strings.TrimPrefix(page.Path, home.Path+"/")
	if names := strings.Split(page.Path, "/"); !a.nestedOwners && len(names) > 2 {
		// This holds even if the forge knows itself by another sub-path than the one that sotto reaches it at.
		fullName = strings.Join(names[len(names)-2:], "/")
	}
	ref, ok := a.parseRepository(fullName)
	if !ok {
		return pr.Ref
	}
	ref.Number = pr.Ref.Number
	return ref
}

// flatPullAddress is the pullAddress of a forge whose paths are like GitHub's: a pull request's page, any of its tabs,
// or its place in the API.
var flatPullAddress = regexp.MustCompile(
	`^/(?:(?:api/v[13]/)?repos/)?([\w.-]+)/([\w.-]+)/pulls?/(\d+)(?:\.diff|\.patch|/.*)?$`,
)

// A flatLayout describes the paths of a forge on which every repository is directly below its owner.
type flatLayout struct {
	// ownerPrefixes come before an owner's name, and repoPrefixes before "owner/repo".
	ownerPrefixes, repoPrefixes []string
	// ownerTabs, if set, stands where a repository's name would in the paths of an owner's own pages.
	ownerTabs string
}

func (l flatLayout) parseScope(path string) (forge.Ref, bool) {
	path, ownerOnly := cutAnyPrefix(strings.Trim(path, "/")+"/", l.ownerPrefixes)
	if !ownerOnly {
		path, _ = cutAnyPrefix(path, l.repoPrefixes)
	}
	owner, rest, _ := strings.Cut(path, "/")
	repo, _, _ := strings.Cut(rest, "/")
	if ownerOnly || rest == "" || repo != "" && repo == l.ownerTabs {
		return forge.Ref{Owner: owner}, true
	}
	repo = strings.TrimSuffix(repo, ".git")
	return forge.Ref{Owner: owner, Repo: repo}, repo != ""
}

// cutAnyPrefix removes the first of some folders that a path starts with.
func cutAnyPrefix(path string, folders []string) (rest string, found bool) {
	for _, folder := range folders {
		if rest, found := strings.CutPrefix(path, folder+"/"); found {
			return rest, true
		}
	}
	return path, false
}
