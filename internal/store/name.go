package store

import (
	"fmt"
	"strconv"
	"strings"

	"sotto/forge"
)

// A Name identifies a pull request, a repository or an organisation among all forges.
type Name struct {
	// Forge is the kind of forge, such as "gitea". A server has at most one of each kind.
	Forge string
	Ref   forge.Ref
}

// Repository returns the stored form, as in "gitea/org/app". Forges ignore case.
func (n Name) Repository() string {
	return strings.ToLower(n.Forge + "/" + n.Ref.Owner + "/" + n.Ref.Repo)
}

// String returns the stored form of a pull request, as in "gitea/org/app#7".
func (n Name) String() string { return fmt.Sprintf("%s#%d", n.Repository(), n.Ref.Number) }

// WithNumber returns the name of a pull request of the same repository.
func (n Name) WithNumber(number int) Name {
	n.Ref.Number = number
	return n
}

// ParseName reads either stored form.
func ParseName(stored string) (n Name) {
	rest, number, _ := strings.Cut(stored, "#")
	n.Forge, rest, _ = strings.Cut(rest, "/")
	n.Ref.Owner = rest
	if slash := strings.LastIndex(rest, "/"); slash >= 0 { // The owner has slashes if it is a nested group.
		n.Ref.Owner, n.Ref.Repo = rest[:slash], rest[slash+1:]
	}
	n.Ref.Number, _ = strconv.Atoi(number) // A repository has none.
	return n
}
