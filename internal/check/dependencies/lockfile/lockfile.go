// Package lockfile reads the packages of a lockfile, with their versions, origins and checksums.
//
// The manifests library reads every format of which it keeps all that. Of the others it leaves out a package's second
// version, its origin or all but one of its checksums, so this package decodes them with a library for their syntax.
package lockfile

import (
	"errors"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sotto/internal/check/dependencies/ecosystem"
	"sotto/models"
)

// A Package is one entry of a lockfile. The project's own packages, and others at a local path, have none.
// All of its text is the change's author's.
type Package struct {
	Name string
	// Version is empty if the lockfile pins none.
	Version string
	// StandsFor is the name by which the project asks for the package, if that is not its own.
	StandsFor string
	// Origins are the places that it may be downloaded from, the main one first. They are empty if unknown.
	Origins   []Origin
	Checksums []Checksum
	// Unlisted is true if the entry does not show that the project uses this version, as with a line of go.sum.
	Unlisted bool
	// Heading is text with which the entry starts in the file.
	Heading string
}

// FromRegistry reports whether the package is a published release, rather than a git repository's or a URL's.
func (p Package) FromRegistry() bool { return len(p.Origins) == 0 || p.Origins[0].Kind == Registry }

// A Format is one kind of lockfile.
type Format struct {
	Ecosystem ecosystem.Ecosystem
	// glob matches the end of the file's path.
	glob string
	read reader
	// excerpt reads some lines of a file, such as one side of a hunk. It is nil if those cannot be read.
	excerpt reader
}

// The largest file that is read. Git's reader has a limit on its bytes.
const (
	maxLines    = 500_000
	maxPackages = 100_000
)

type reader func(text string) ([]Package, error)

// ErrSyntax is for a file that is not in its format. It has no details, as those could quote a credential.
var ErrSyntax = errors.New("it is not valid in its format")

func formats() []Format {
	gradle, mix := library("gradle.lockfile", gradlePackage), library("mix.lock", mixPackage)
	const requirements = "{*requirements*.txt,constraints*.txt,requirements/*.txt}"
	return []Format{
		{ecosystem.NPM, "{package-lock,npm-shrinkwrap}.json", readNPM, npmExcerpt},
		{ecosystem.NPM, "pnpm-lock.yaml", readPNPM, pnpmExcerpt},
		{ecosystem.NPM, "yarn.lock", readYarn, yarnExcerpt},
		{ecosystem.NPM, "bun.lock", readBun, bunExcerpt},
		{ecosystem.Go, "go.mod", readGoMod, goModExcerpt},
		{ecosystem.Go, "{go,go.work}.sum", readGoSum, readGoSum},
		{ecosystem.Cargo, "Cargo.lock", readCargo, cargoExcerpt},
		{ecosystem.PyPI, "{poetry,pdm}.lock", readPoetry, poetryExcerpt},
		{ecosystem.PyPI, "uv.lock", readUV, uvExcerpt},
		{ecosystem.PyPI, "Pipfile.lock", readPipfile, nil},
		{ecosystem.PyPI, requirements, readRequirements, readRequirements},
		{ecosystem.RubyGems, "{*Gemfile.lock,*.gemfile.lock,gems.locked}", readGems, gemsExcerpt},
		{ecosystem.Packagist, "composer.lock", library("composer.lock", composerPackage), composerExcerpt},
		{ecosystem.Maven, "{*gradle.lockfile,dependency-locks/*.lockfile}", gradle, gradle},
		{ecosystem.NuGet, "packages{,.*}.lock.json", readNuGet, nugetExcerpt},
		{ecosystem.Hex, "mix.lock", mix, mix},
		{ecosystem.Pub, "pubspec.lock", library("pubspec.lock", pubPackage), nil},
	}
}

// FormatOf returns the format of the file at a path, and whether it is a lockfile that this package reads.
func FormatOf(name string) (Format, bool) {
	base := path.Base(name)
	withFolder := path.Join(path.Base(path.Dir(name)), base)
	for _, f := range formats() {
		if doublestar.MatchUnvalidated(f.glob, base) || doublestar.MatchUnvalidated(f.glob, withFolder) {
			return f, true
		}
	}
	return Format{}, false
}

// Read returns the packages of a whole file. The error is ErrSyntax or models.ErrTooLarge.
func (f Format) Read(text string) ([]Package, error) {
	if text = plainLines(text); strings.TrimSpace(text) == "" {
		return nil, nil
	}
	if strings.Count(text, "\n") > maxLines {
		return nil, models.ErrTooLarge
	}
	packages, err := f.read(text)
	if errors.Is(err, models.ErrTooLarge) || len(packages) > maxPackages {
		return nil, models.ErrTooLarge
	}
	if err != nil || strings.Contains("\n"+text, "\n<<<<<<< ") { // Some readers pass over lines that they do not know.
		return nil, ErrSyntax
	}
	return packages, nil
}

// ReadsExcerpts reports whether ReadExcerpt can find anything in this format.
func (f Format) ReadsExcerpts() bool { return f.excerpt != nil }

// ReadExcerpt returns what it can make out in an unbroken run of a file's lines. An entry that starts before
// them is left out, and one that ends after them may lack its origins or some checksums.
func (f Format) ReadExcerpt(text string) []Package {
	if f.excerpt == nil {
		return nil
	}
	packages, _ := f.excerpt(plainLines(text)) // Lines that make no sense alone are to be expected.
	return packages
}

// plainLines is Clean that also takes a carriage return alone for the end of a line, as pip and YAML do,
// and removes the blanks at the end of each. It may add lines, so it is not for finding their numbers.
func plainLines(text string) string {
	var plain strings.Builder
	plain.Grow(len(text) + 1)
	for line := range strings.Lines(strings.ReplaceAll(Clean(text), "\r", "\n")) {
		plain.WriteString(strings.TrimRight(line, " \t\n"))
		plain.WriteByte('\n')
	}
	return plain.String()
}

// Clean returns a file's text without a byte order mark, and with line feeds alone at the ends of lines.
func Clean(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}
