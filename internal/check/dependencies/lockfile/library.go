package lockfile

import (
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/git-pkgs/manifests"

	"sotto/internal/source/tomlfile"
)

// library returns a reader that has the manifests library read a file with the given name.
// The function convert returns no package for a local one.
func library(filename string, convert func(manifests.Dependency) []Package) reader {
	return func(text string) (packages []Package, _ error) {
		result, err := manifests.Parse(filename, []byte(text))
		if err != nil {
			return nil, err
		}
		for _, d := range result.Dependencies {
			packages = append(packages, convert(d)...)
		}
		return packages, nil
	}
}

// readCargo writes the file again as Cargo would, since the library passes over lines that are laid out in any
// other way, and Cargo does not.
func readCargo(text string) ([]Package, error) {
	var file struct {
		Package []struct {
			Name     string `toml:"name"`
			Version  string `toml:"version"`
			Source   string `toml:"source"`
			Checksum string `toml:"checksum"`
		} `toml:"package"`
	}
	if err := tomlfile.Unmarshal([]byte(text), &file); err != nil {
		return nil, err
	}
	var rewritten strings.Builder
	encoder := toml.NewEncoder(&rewritten)
	encoder.Indent = ""
	if err := encoder.Encode(file); err != nil {
		return nil, err
	}
	return cargoExcerpt(rewritten.String())
}

func cargoExcerpt(text string) ([]Package, error) {
	return library("Cargo.lock", cargoPackage)("[[package]]\n" + text)
}

func cargoPackage(d manifests.Dependency) []Package {
	origin := registryAt(d.RegistryURL, cratesHost)
	if d.RegistryURL == "https://github.com/rust-lang/crates.io-index" {
		origin.Host, origin.Public = cratesHost, true
	} else if strings.HasPrefix(d.RegistryURL, "git+") && isRemote(d.RegistryURL) {
		origin = gitAt(d.RegistryURL)
	}
	return []Package{{
		Name: d.Name, Version: d.Version, Origins: []Origin{origin}, Checksums: hexChecksum(onlyFile, d.Integrity),
		Heading: tomlHeading(d.Name, d.Version),
	}}
}

func tomlHeading(name, version string) string {
	return `name = "` + name + "\"\nversion = \"" + version + `"`
}

// commitInAddress matches the commit in the address of a forge's archive.
var commitInAddress = regexp.MustCompile(`(?:zipball/|legacy\.zip/|sha=|get/|archive/)([0-9a-f]{40})\b`)

// composerPackage takes a release's commit for a checksum, as Packagist's archives come from forges and have no other.
func composerPackage(d manifests.Dependency) []Package {
	p := Package{Name: d.Name, Version: d.Version, Heading: `"name": "` + d.Name + `"`}
	if d.RegistryURL != "" && !isRemote(d.RegistryURL) {
		return nil
	} else if d.RegistryURL != "" {
		p.Origins = []Origin{registryAt(d.RegistryURL, githubHost)}
	}
	if strings.HasPrefix(d.Version, "dev-") || strings.HasSuffix(d.Version, "-dev") {
		p.Version = "" // A branch moves, and has no place in the order of versions.
		return []Package{p}
	}
	p.Checksums = hexChecksum(onlyFile, d.Integrity)
	if match := commitInAddress.FindStringSubmatch(d.RegistryURL); match != nil {
		p.Checksums = append(p.Checksums, hexChecksum(onlyFile, "commit:"+match[1])...)
	}
	return []Package{p}
}

var composerLines = regexp.MustCompile(`^ {12}(?:"name": "(?P<heading>[^"]*)"|"version": "(?P<version>[^"]*)")`)

// composerExcerpt gives names and versions alone. An archive's address is too far below them for a hunk to show both.
func composerExcerpt(text string) (packages []Package, _ error) {
	for _, e := range scanEntries(text, composerLines) {
		if e.version != "" {
			packages = append(packages, composerPackage(manifests.Dependency{Name: e.heading, Version: e.version})...)
		}
	}
	return packages, nil
}

func gradlePackage(d manifests.Dependency) []Package {
	return []Package{{Name: d.Name, Version: d.Version, Heading: d.Name + ":" + d.Version}}
}

func mixPackage(d manifests.Dependency) []Package {
	checksums := hexChecksum(onlyFile, d.Integrity)
	return []Package{{Name: d.Name, Version: d.Version, Checksums: checksums, Heading: `"` + d.Name + `": {`}}
}

func pubPackage(d manifests.Dependency) []Package {
	return []Package{{Name: d.Name, Version: d.Version, Heading: "\n  " + d.Name + ":"}}
}
