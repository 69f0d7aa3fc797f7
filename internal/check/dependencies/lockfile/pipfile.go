package lockfile

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type pipfileEntry struct {
	Version string   `json:"version"`
	Hashes  []string `json:"hashes"`
	Index   string   `json:"index"`
	Git     string   `json:"git"`
	File    string   `json:"file"`
	Path    string   `json:"path"`
}

func readPipfile(text string) (packages []Package, _ error) {
	var file struct {
		Meta struct {
			Sources []struct {
				Name string `json:"name"`
				URL  string `json:"url"`
			} `json:"sources"`
		} `json:"_meta"`
		// Every other key is a category of packages: default, develop, or one of the project's own.
		Categories map[string]jsontext.Value `json:",inline"`
	}
	if err := decodeJSON(text, &file); err != nil {
		return nil, err
	}
	indexes := map[string]string{}
	for _, source := range file.Meta.Sources {
		indexes[source.Name] = source.URL
		indexes[""] = cmp.Or(indexes[""], source.URL) // A package that names no index comes from the first.
	}
	for _, category := range sortedKeys(file.Categories) {
		var entries map[string]pipfileEntry
		if err := decodeJSON(string(file.Categories[category]), &entries); err != nil {
			return nil, err
		}
		for _, name := range sortedKeys(entries) {
			packages = append(packages, entries[name].packages(name, indexes)...)
		}
	}
	return packages, nil
}

func (e pipfileEntry) packages(name string, indexes map[string]string) []Package {
	p := Package{Name: name, Version: strings.TrimLeft(e.Version, "="), Heading: `"` + name + `": {`}
	switch address := cmp.Or(e.File, e.Path); {
	case e.Git != "":
		p.Origins = []Origin{gitAt(e.Git)}
	case isRemote(address):
		p.Origins = []Origin{directAt(address)}
	case address != "":
		return nil
	default:
		p.Origins = []Origin{registryAt(cmp.Or(indexes[e.Index], indexes[""]), pypiHost)}
	}
	for _, hash := range e.Hashes {
		p.Checksums = append(p.Checksums, hexChecksum("", hash)...)
	}
	return []Package{p}
}
