package lockfile

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// decodeYAMLEntries calls visit with each key of a mapping and its decoded value. Decoding the whole mapping
// at once would take time that grows with the square of its keys.
func decodeYAMLEntries[T any](mapping *yaml.Node, visit func(key string, value T)) error {
	if mapping.Kind == yaml.AliasNode {
		mapping = mapping.Alias
	}
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		var value T
		if err := mapping.Content[i+1].Decode(&value); err != nil {
			return err
		}
		visit(mapping.Content[i].Value, value)
	}
	return nil
}

type pnpmEntry struct {
	Name, Version string
	Resolution    pnpmResolution
}

type pnpmResolution struct{ Integrity, Tarball, Repo, Directory string }

// readPNPM reads every document of the file, as pnpm may put the packages that it needs itself in one of their own.
func readPNPM(text string) (packages []Package, _ error) {
	documents := yaml.NewDecoder(strings.NewReader(text))
	for {
		var file struct{ Packages yaml.Node }
		if err := documents.Decode(&file); errors.Is(err, io.EOF) {
			return packages, nil
		} else if err != nil {
			return nil, err
		}
		err := decodeYAMLEntries(&file.Packages, func(key string, e pnpmEntry) {
			packages = append(packages, e.packages(key)...)
		})
		if err != nil {
			return nil, err
		}
	}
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
	r := e.Resolution
	address := cmp.Or(r.Repo, r.Tarball)
	name, version = cmp.Or(e.Name, name), cmp.Or(e.Version, version)
	if r.Directory != "" || strings.HasPrefix(address, "file:") || version == "" && !isRemote(address) {
		return nil
	}
	p := npmPackage(name, version, address, key)
	if r.Repo != "" {
		p.Origins = []Origin{gitAt(r.Repo)}
	}
	p.Checksums = integrity(r.Integrity)
	return []Package{p}
}

var pnpmLines = regexp.MustCompile(`^(?:  '?(?P<heading>[^\s'].*?)'?:(?: \{\})?$|    resolution: (?P<address>\{.*\})|` +
	`    name: '?(?P<name>[^']*)|    version: (?P<version>\S+))`)

func pnpmExcerpt(text string) (packages []Package, _ error) {
	for _, e := range scanEntries(text, pnpmLines) {
		found := pnpmEntry{Name: e.name, Version: e.version}
		if e.address != "" && yaml.Unmarshal([]byte(e.address), &found.Resolution) == nil {
			packages = append(packages, found.packages(e.heading)...)
		}
	}
	return packages, nil
}
