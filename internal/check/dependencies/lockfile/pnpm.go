package lockfile

import (
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

type pnpmEntry struct {
	name, version string
	resolution    *yaml.Node
}

// readPNPM reads every document of the file, as pnpm may put the packages that it needs itself in one of their own.
func readPNPM(text string) (packages []Package, _ error) {
	documents, err := decodeYAML(text)
	for _, document := range documents {
		for key, node := range yamlEntries(yamlField(document, "packages")) {
			e := pnpmEntry{yamlField(node, "name").Value, yamlField(node, "version").Value, yamlField(node, "resolution")}
			packages = append(packages, e.packages(key)...)
		}
	}
	return packages, err
}

// pnpmKey matches /name/1.0.0_peers in version 5, /name@1.0.0(peers) in version 6, and name@1.0.0 in version 9.
// In the first two, a registry's host may stand before the slash.
var pnpmKey = regexp.MustCompile(`^(?:[^@/]*/)??((?:@[^/@]+/)?[^/@]+)[/@](\d+\.\d+\.[^_(/]+)(?:$|[_(])`)

func (e pnpmEntry) packages(key string) []Package {
	name, rest := splitNPMName(key)
	version := ""
	if match := pnpmKey.FindStringSubmatch(key); match != nil && !isRemote(rest) {
		name, version = match[1], match[2]
	}
	field := func(key string) string { return yamlField(e.resolution, key).Value }
	address := cmp.Or(field("repo"), field("tarball"))
	name, version = cmp.Or(e.name, name), cmp.Or(e.version, version)
	if !isRemote(address) && (version == "" || field("directory") != "" || strings.HasPrefix(address, "file:")) {
		return nil
	}
	p := npmPackage(name, version, address, key)
	if field("repo") != "" {
		p.Origins = []Origin{gitAt(address)}
	}
	p.Checksums = integrity(field("integrity"))
	return []Package{p}
}

var pnpmLines = regexp.MustCompile(`^(?:  '?(?P<heading>[^\s'].*?)'?:(?: \{\})?$|    resolution: (?P<address>\{.*\})|` +
	`    name: '?(?P<name>[^']*)|    version: (?P<version>\S+))`)

func pnpmExcerpt(text string) (packages []Package, _ error) {
	for _, e := range scanEntries(text, pnpmLines) {
		if resolution, _ := decodeYAML(e.address); len(resolution) == 1 {
			packages = append(packages, pnpmEntry{e.name, e.version, resolution[0]}.packages(e.heading)...)
		}
	}
	return packages, nil
}
