package lockfile

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"

	"sotto/internal/source/tomlfile"
)

// A pythonFile is a wheel or a source archive. Poetry gives its name, and uv its address.
type pythonFile struct{ File, URL, Hash string }

// addFiles adds the files' checksums to a package. If it is a registry's, their hosts are among its origins.
func (p *Package) addFiles(files ...pythonFile) {
	for _, f := range files {
		p.Checksums = append(p.Checksums, hexChecksum(cmp.Or(f.File, fileNameIn(f.URL)), f.Hash)...)
		if f.URL == "" || !p.FromRegistry() || len(p.Origins) > maxIndexes {
			continue
		}
		origin := registryAt(f.URL, pypiHost)
		if !slices.ContainsFunc(p.Origins, func(o Origin) bool { return o.Host == origin.Host }) {
			p.Origins = append(p.Origins, origin)
		}
	}
}

// fileNameIn returns the last element of an address's path, or "" if it has none.
func fileNameIn(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Path == "" {
		return ""
	}
	return path.Base(u.Path)
}

type poetryEntry struct {
	Name, Version string
	Files         []pythonFile
	Source        struct{ Type, URL string }
	// PDM has these in place of Source.
	Git, URL, Path string
}

// readPoetry reads PDM's lockfile too, which has the same layout.
func readPoetry(text string) (packages []Package, _ error) {
	var file struct {
		Package []poetryEntry
		// Before Poetry 1.3, the files were listed here.
		Metadata struct{ Files map[string][]pythonFile }
	}
	if err := tomlfile.Unmarshal([]byte(text), &file); err != nil {
		return nil, err
	}
	for _, e := range file.Package {
		p := Package{Name: e.Name, Version: e.Version, Heading: tomlHeading(e.Name, e.Version)}
		switch source := e.Source; {
		case source.Type == "directory", source.Type == "file", e.Path != "":
			continue
		case source.Type == "git", e.Git != "":
			p.Origins = []Origin{gitAt(cmp.Or(e.Git, source.URL))}
		case source.Type == "url", e.URL != "":
			p.Origins = []Origin{directAt(cmp.Or(e.URL, source.URL))}
		default:
			p.Origins = []Origin{registryAt(cmp.Or(source.URL, "https://"+pypiHost), pypiHost)}
		}
		p.addFiles(e.Files...)
		p.addFiles(file.Metadata.Files[e.Name]...)
		delete(file.Metadata.Files, e.Name)
		packages = append(packages, p)
	}
	return packages, nil
}

type uvEntry struct {
	Name, Version string
	Source        struct{ Registry, Git, URL string }
	Sdist         pythonFile
	Wheels        []pythonFile
}

func readUV(text string) (packages []Package, _ error) {
	var file struct{ Package []uvEntry }
	if err := tomlfile.Unmarshal([]byte(text), &file); err != nil {
		return nil, err
	}
	for _, e := range file.Package {
		packages = append(packages, e.packages()...)
	}
	return packages, nil
}

func (e uvEntry) packages() []Package {
	p := Package{Name: e.Name, Version: e.Version, Heading: tomlHeading(e.Name, e.Version)}
	switch source := e.Source; {
	case source.Git != "":
		p.Origins = []Origin{gitAt(source.Git)}
	case source.URL != "":
		p.Origins = []Origin{directAt(source.URL)}
	case source.Registry != "":
		p.Origins = []Origin{registryAt(source.Registry, pypiHost)}
	default:
		return nil
	}
	p.addFiles(e.Sdist)
	p.addFiles(e.Wheels...)
	return []Package{p}
}

var (
	pythonLines = regexp.MustCompile(
		`^(?:name = "(?P<heading>[^"]*)"|version = "(?P<version>[^"]*)"|(?P<address>source = \{.*))`)
	pythonFileLine = regexp.MustCompile(`\{ ?(?:file = "([^"]*)"|url = "([^"]*)"), hash = "([^"]*)"`)
	// pythonFileName matches the project and the version in the name of a wheel or a source archive.
	pythonFileName = regexp.MustCompile(`^(.+?)-(\d[^-]*?)(?:-.*\.whl|\.tar\.gz|\.zip)$`)
)

// poetryExcerpt gives no origins. A package's source comes after its files, where a hunk does not show its name.
func poetryExcerpt(text string) (packages []Package, _ error) {
	for _, e := range scanEntries(text, pythonLines) {
		if e.version != "" {
			packages = append(packages, Package{Name: e.heading, Version: e.version, Heading: tomlHeading(e.heading, e.version)})
		}
	}
	return append(packages, pythonFilesIn(text)...), nil
}

func uvExcerpt(text string) (packages []Package, _ error) {
	for _, e := range scanEntries(text, pythonLines) {
		found := uvEntry{Name: e.heading, Version: e.version}
		if tomlfile.Unmarshal([]byte(e.address), &found) == nil {
			packages = append(packages, found.packages()...)
		}
	}
	return append(packages, pythonFilesIn(text)...), nil
}

// pythonFilesIn knows each file's package by the file's name, since a list of wheels is longer than a hunk.
func pythonFilesIn(text string) (packages []Package) {
	for _, line := range pythonFileLine.FindAllStringSubmatch(text, -1) {
		file := pythonFile{File: line[1], URL: line[2], Hash: line[3]}
		if match := pythonFileName.FindStringSubmatch(cmp.Or(file.File, fileNameIn(file.URL))); match != nil {
			p := Package{Name: match[1], Version: match[2], Unlisted: true, Heading: line[0]}
			p.addFiles(file)
			packages = append(packages, p)
		}
	}
	return packages
}
