package lockfile

import "regexp"

type nugetEntry struct {
	Resolved    string `json:"resolved"`
	ContentHash string `json:"contentHash"`
}

// readNuGet gives no origins, as the file does not say which feed a package came from.
func readNuGet(text string) (packages []Package, _ error) {
	var file struct {
		Frameworks map[string]map[string]nugetEntry `json:"dependencies"`
	}
	if err := decodeJSON(text, &file); err != nil {
		return nil, err
	}
	for _, framework := range sortedKeys(file.Frameworks) {
		entries := file.Frameworks[framework]
		for _, name := range sortedKeys(entries) {
			packages = append(packages, entries[name].packages(name)...)
		}
	}
	return packages, nil
}

// packages returns none for a project of the same solution, which has no resolved version.
func (e nugetEntry) packages(name string) []Package {
	if e.Resolved == "" {
		return nil
	}
	p := Package{Name: name, Version: e.Resolved, Heading: `"` + name + `": {`}
	if e.ContentHash != "" {
		p.Checksums = integrity("sha512-" + e.ContentHash)
	}
	return []Package{p}
}

var nugetLines = regexp.MustCompile(
	`^\s*(?:"(?P<heading>[^"]*)": \{$|"resolved": "(?P<version>[^"]*)"|"contentHash": "(?P<checksum>[^"]*)")`)

func nugetExcerpt(text string) (packages []Package, _ error) {
	for _, e := range scanEntries(text, nugetLines) {
		packages = append(packages, nugetEntry{e.version, e.checksum}.packages(e.heading)...)
	}
	return packages, nil
}
