// Package address reads and compares the addresses of forges, and checks the
// names that go into them.
package address

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"sotto/forge"
)

// Parse reads a forge's address, and drops a final slash, a default port and
// the path of its API. Its errors never quote the address, which could hold a secret.
func Parse(raw, apiPath string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err != nil, u.Scheme != "http" && u.Scheme != "https", u.Hostname() == "":
		return nil, errors.New("the address must look like https://git.example.com")
	case u.User != nil:
		return nil, errors.New("the address must not hold a user name or a password; the token has a setting of its own")
	}
	path := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), apiPath)
	return &url.URL{Scheme: u.Scheme, Host: host(u), Path: path}, nil
}

// Origin returns the scheme, host and port, in one spelling.
func Origin(u *url.URL) string { return u.Scheme + "://" + host(u) }

var nameLetters = regexp.MustCompile(`^[\w.-]{1,100}$`)

// ValidName reports whether an owner or a repository could have that name.
func ValidName(name string) bool {
	return nameLetters.MatchString(name) && strings.Trim(name, ".") != ""
}

// FullName returns "owner/repo", or "owner" for an organisation.
func FullName(ref forge.Ref) string { return strings.TrimSuffix(ref.Owner+"/"+ref.Repo, "/") }

func host(u *url.URL) string {
	defaultPort := ":443"
	if u.Scheme == "http" {
		defaultPort = ":80"
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}
