package git

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// An Origin says which repository a clone is of.
type Origin struct {
	// URL is the address of the remote "origin", or else of the first, with no
	// user, password or query. It is empty unless that is on a network.
	URL string
	// Dir is the clone's git folder, which all of its work trees share.
	Dir string
}

// Origin reads the repository's settings. It connects to nothing.
func (r *Repo) Origin(ctx context.Context) (o Origin, err error) {
	if o.Dir, err = r.CommonDir(ctx); err != nil {
		return o, err
	}
	remotes, err := r.original.list(ctx, '\n', "remote")
	if err != nil || len(remotes) == 0 {
		return o, err
	}
	address, err := r.original.run(ctx, "remote", "get-url", "--", remotes[max(0, slices.Index(remotes, "origin"))])
	o.URL = publicAddress(address)
	return o, err
}

// scpAddress matches git's short form of an SSH address. A host of one letter is a Windows drive.
var scpAddress = regexp.MustCompile(`^(?:[\w.-]+@)?([\w.-]{2,}):/?([\w.~-][\w./~-]*)$`)

// publicAddress returns a remote's address without what could be a secret, or
// "" if it is a folder or cannot be read with certainty.
func publicAddress(address string) string {
	if m := scpAddress.FindStringSubmatch(address); m != nil {
		return "ssh://" + m[1] + "/" + m[2]
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return ""
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
