// Package ecosystem knows how each family of package managers spells names and orders versions.
package ecosystem

import (
	"regexp"
	"strings"

	"github.com/git-pkgs/vers"
	"golang.org/x/mod/module"
)

// An Ecosystem is a family of package managers that share a registry, under the name that OSV gives it.
type Ecosystem string

// The ecosystems whose lockfiles are read.
const (
	Cargo     Ecosystem = "crates.io"
	Go        Ecosystem = "Go"
	Hex       Ecosystem = "Hex"
	Maven     Ecosystem = "Maven"
	NPM       Ecosystem = "npm"
	NuGet     Ecosystem = "NuGet"
	Packagist Ecosystem = "Packagist"
	Pub       Ecosystem = "Pub"
	PyPI      Ecosystem = "PyPI"
	RubyGems  Ecosystem = "RubyGems"
)

// All returns every ecosystem.
func All() []Ecosystem {
	return []Ecosystem{Cargo, Go, Hex, Maven, NPM, NuGet, Packagist, Pub, PyPI, RubyGems}
}

var (
	pythonSeparators = regexp.MustCompile(`[-_.]+`)
	// firstNumber allows for Python's epoch, as in 1!2.0.
	firstNumber = regexp.MustCompile(`^v?(?:\d+!)?0*(\d+)(?:[.+-]|[a-z]+\d*$|$)`)
)

// Canonical returns a package's name in a form that is the same for all of its spellings.
func (e Ecosystem) Canonical(name string) string {
	switch e {
	case PyPI:
		return pythonSeparators.ReplaceAllString(strings.ToLower(name), "-")
	case NuGet, Packagist:
		return strings.ToLower(name)
	default:
		return name
	}
}

// Project returns a name that all major versions of a package share. Only Go puts the major version in the name.
func (e Ecosystem) Project(name string) string {
	if prefix, _, ok := module.SplitPathVersion(name); e == Go && ok {
		return prefix
	}
	return e.Canonical(name)
}

// Compare orders two versions by the ecosystem's own rules, and returns -1, 0 or 1.
func (e Ecosystem) Compare(a, b string) int {
	switch e {
	case Go, Cargo: // Advisories leave out the v of a Go module, and the build metadata of a crate.
		return CompareSemver(a, b)
	case Packagist:
		return vers.CompareWithScheme(a, b, "composer")
	default:
		return vers.CompareWithScheme(a, b, strings.ToLower(string(e)))
	}
}

// CompareSemver orders two versions as Semantic Versioning does. Either may start with v.
func CompareSemver(a, b string) int {
	return vers.CompareWithScheme(strings.TrimPrefix(a, "v"), strings.TrimPrefix(b, "v"), "semver")
}

// Major returns a version's first number, or "" if it has none, as with the name of a branch.
func Major(version string) string {
	if match := firstNumber.FindStringSubmatch(version); match != nil {
		return match[1]
	}
	return ""
}
