package lockfile

import (
	"regexp"
	"strings"
)

var trailingComma = regexp.MustCompile(`,(\s*[]}])`)

// readBun reads bun.lock, which is JSON with trailing commas. The library for that has no limit on nesting.
func readBun(text string) (packages []Package, _ error) {
	var file struct {
		Packages map[string][]any `json:"packages"`
	}
	if err := decodeJSON(trailingComma.ReplaceAllString(text, "$1"), &file); err != nil {
		return nil, err
	}
	for _, key := range sortedKeys(file.Packages) {
		packages = append(packages, bunPackages(key, file.Packages[key])...)
	}
	return packages, nil
}

// bunFolder matches the end of a key, which is a package's name after those of the packages that it is nested in.
var bunFolder = regexp.MustCompile(`(?:@[^/]*/)?[^/]*$`)

// bunPackages returns the package of an entry, or none if it is local. An entry starts with name@version and the
// registry's address, or else with name@address. Its checksum comes last.
func bunPackages(key string, entry []any) []Package {
	text := func(i int) (s string) {
		if 0 <= i && i < len(entry) {
			s, _ = entry[i].(string)
		}
		return s
	}
	name, version := splitNPMName(text(0))
	address, heading := text(1), `"`+key+`": [`
	if isRemote(version) {
		address, version = version, ""
	} else if version == "" || strings.ContainsAny(version, ":/") || strings.HasSuffix(version, ".tgz") {
		return nil
	}
	p := npmPackage(name, version, address, heading)
	if version != "" && strings.HasSuffix(address, "/") { // Otherwise it is the address of the archive itself.
		p.Origins = []Origin{registryAt(address, npmHost)}
	}
	if last := text(len(entry) - 1); len(entry) > 2 && strings.HasPrefix(last, "sha") {
		p.Checksums = integrity(last)
	}
	if folder := bunFolder.FindString(key); folder != name {
		p.StandsFor = folder
	}
	return []Package{p}
}

// bunExcerpt relies on Bun's writing each entry on one line.
func bunExcerpt(text string) (packages []Package, _ error) {
	for line := range strings.Lines(text) {
		if strings.Contains(line, "@") {
			found, _ := readBun(`{"packages": {` + line + `}}`) // Other lines are to be expected.
			packages = append(packages, found...)
		}
	}
	return packages, nil
}
