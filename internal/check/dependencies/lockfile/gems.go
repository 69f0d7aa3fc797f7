package lockfile

import (
	"regexp"
	"strings"

	"github.com/git-pkgs/manifests"
)

var (
	gemSection  = regexp.MustCompile(`(?m)^[A-Z][A-Z ]*$`)
	gemRemote   = regexp.MustCompile(`(?m)^  remote: (.*)$`)
	gemChecksum = regexp.MustCompile(`(?m)^  (\S+) \(([^)-]+)-?([^)]*)\) (\S+)$`)
)

// readGems gives the library one section at a time, since the section says what kind of origin its gems have.
func readGems(text string) ([]Package, error) {
	if !gemSection.MatchString(text) {
		return nil, ErrSyntax
	}
	return gemsExcerpt(text)
}

// gemsExcerpt takes the lines before the first section's name for a registry's gems, of unknown origin.
func gemsExcerpt(text string) (packages []Package, _ error) {
	names := append([]string{"GEM"}, gemSection.FindAllString(text, -1)...)
	for i, section := range gemSection.Split(text, -1) {
		if names[i] != "GEM" && names[i] != "GIT" {
			continue
		}
		origins := gemOrigins(names[i], section)
		found, err := library("Gemfile.lock", func(d manifests.Dependency) []Package {
			version, _, _ := strings.Cut(d.Version, "-") // What follows is a platform.
			return []Package{{Name: d.Name, Version: version, Origins: origins, Heading: "\n    " + d.Name + " (" + version}}
		})("GEM\n  specs:\n" + section)
		if err != nil {
			return nil, err
		}
		packages = append(packages, found...)
	}
	return append(packages, gemChecksums(text)...), nil
}

func gemOrigins(name, section string) (origins []Origin) {
	for _, match := range gemRemote.FindAllStringSubmatch(section, maxIndexes) {
		if name == "GIT" {
			origins = append(origins, gitAt(match[1]))
		} else {
			origins = append(origins, registryAt(match[1], gemsHost))
		}
	}
	return origins
}

// gemChecksums keeps the checksum of each platform's gem apart, which the library does not.
func gemChecksums(text string) (packages []Package) {
	for _, match := range gemChecksum.FindAllStringSubmatch(text, -1) {
		p := Package{Name: match[1], Version: match[2], Unlisted: true, Heading: match[0]}
		file := onlyFile
		if platform := match[3]; platform != "" {
			file = "the gem for " + platform
		}
		for sum := range strings.SplitSeq(match[4], ",") {
			p.Checksums = append(p.Checksums, hexChecksum(file, sum)...)
		}
		packages = append(packages, p)
	}
	return packages
}
