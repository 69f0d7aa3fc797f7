package lockfile

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

type npmEntry struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Resolved is false, and not text, in some files that npm 5 and 6 wrote.
	Resolved  any    `json:"resolved"`
	Integrity string `json:"integrity"`
}

// An npmTree is the layout of version 1 of package-lock.json. Later versions have a flat map of paths.
type npmTree struct {
	Entry        npmEntry           `json:",inline"`
	Dependencies map[string]npmTree `json:"dependencies"`
}

func readNPM(text string) ([]Package, error) {
	var file struct {
		Packages     map[string]npmEntry `json:"packages"`
		Dependencies map[string]npmTree  `json:"dependencies"`
	}
	if err := decodeJSON(text, &file); err != nil {
		return nil, err
	}
	var packages []Package
	for _, key := range sortedKeys(file.Packages) {
		if strings.Contains(key, "node_modules/") {
			packages = append(packages, file.Packages[key].packages(key)...)
		}
	}
	// Version 2 has both layouts, and which of them counts depends on the version of npm that reads it.
	return appendNPMTree(packages, file.Dependencies), nil
}

func appendNPMTree(packages []Package, tree map[string]npmTree) []Package {
	for _, key := range sortedKeys(tree) {
		packages = appendNPMTree(append(packages, tree[key].Entry.packages(key)...), tree[key].Dependencies)
	}
	return packages
}

// packages returns the package at a key, which is a name or a path in node_modules, or none if it is local.
func (e npmEntry) packages(key string) []Package {
	folder := key
	if at := strings.LastIndex(key, "node_modules/"); at >= 0 {
		folder = key[at+len("node_modules/"):]
	}
	resolved, _ := e.Resolved.(string)
	name, version := cmp.Or(e.Name, folder), e.Version
	if target, ok := strings.CutPrefix(version, "npm:"); ok {
		name, version = splitNPMName(target)
	} else if isRemote(version) {
		resolved, version = version, ""
	}
	if strings.HasPrefix(resolved, "file:") || !isRemote(resolved) && (version == "" || strings.Contains(version, ":")) {
		return nil
	}
	p := npmPackage(name, version, resolved, `"`+key+`": {`)
	p.Checksums = integrity(e.Integrity)
	if folder != name {
		p.StandsFor = folder
	}
	return []Package{p}
}

// splitNPMName splits name@rest, where the name may start with the @ of a scope.
func splitNPMName(text string) (name, rest string) {
	if text == "" {
		return "", ""
	}
	name, rest, _ = strings.Cut(text[1:], "@")
	return text[:1] + name, rest
}

// npmPackage returns a package that is downloaded from an address, or from the configured registry if that is empty.
func npmPackage(name, version, address, heading string) Package {
	origin := registryAt(address, npmHost)
	if isRemote(address) && !isNPMRelease(name, version, address) {
		origin = directAt(address)
	}
	return Package{Name: name, Version: version, Origins: []Origin{origin}, Heading: heading}
}

// isNPMRelease reports whether an address is where a registry keeps a release. The address of another
// package is not, even on the public registry.
func isNPMRelease(name, version, address string) bool {
	path, _, _ := strings.Cut(address, "#")
	path, _, _ = strings.Cut(path, "?")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	version, _, _ = strings.Cut(version, "+")
	before, after, named := strings.Cut(strings.ToLower(path), "/"+strings.ToLower(name)+"/")
	if !named || version == "" || directAt(address).Kind == Git || strings.Contains(after, "..") {
		return false
	}
	if hostOf(address) == npmHost && strings.Count(before, "/") > len("//") {
		return false // This is @scope/name, and not name.
	}
	// Registries differ in what follows the name: -/name-1.0.0.tgz, download/name-1.0.0.tgz or 1.0.0/HASH.
	version = strings.ToLower(version)
	return strings.HasPrefix(after, version+"/") ||
		strings.Contains(after, version) && (strings.Contains("/"+after, "/-/") || strings.HasPrefix(after, "download/"))
}

var npmLines = regexp.MustCompile(`^\s*(?:"(?P<heading>[^"]*)": \{$|"name": "(?P<name>[^"]*)"|` +
	`"version": "(?P<version>[^"]*)"|"resolved": "(?P<address>[^"]*)"|"integrity": "(?P<checksum>[^"]*)")`)

func npmExcerpt(text string) (packages []Package, _ error) {
	for _, e := range scanEntries(text, npmLines) {
		key := e.heading
		workspace := strings.Contains(key, "/") && !strings.HasPrefix(key, "@") && !strings.Contains(key, "node_modules/")
		if key != "" && !workspace && (e.address != "" || e.checksum != "" || strings.Contains(key, "node_modules/")) {
			packages = append(packages, npmEntry{e.name, e.version, e.address, e.checksum}.packages(key)...)
		}
	}
	return packages, nil
}
