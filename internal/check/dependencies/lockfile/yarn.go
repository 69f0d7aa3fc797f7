package lockfile

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// readYarn reads the syntax of Yarn 1, or the YAML of later versions.
func readYarn(text string) ([]Package, error) {
	if strings.Contains("\n"+text, "\n__metadata:") {
		return readYarnYAML(text)
	}
	entries, complete := scanYarn(text)
	if !complete {
		return nil, ErrSyntax
	}
	var packages []Package
	for _, e := range entries {
		packages = append(packages, e.classicPackages()...)
	}
	return packages, nil
}

// A yarnEntry has resolved and integrity in Yarn 1, and resolution and checksum in later versions.
type yarnEntry struct {
	heading, version     string
	resolved, integrity  string
	resolution, checksum string
}

var yarnField = regexp.MustCompile(`^  "?(\w+)"?:? +(\S.*?)\s*$`)

// scanYarn returns the entries in a file's lines, and whether each line that is not indented was a heading.
func scanYarn(text string) (entries []yarnEntry, complete bool) {
	complete = true
	for line := range strings.SplitSeq(text, "\n") {
		if line = strings.TrimRight(line, " \t"); line != "" && line[0] != ' ' && line[0] != '#' {
			entries = append(entries, yarnEntry{heading: line})
			complete = complete && strings.HasSuffix(line, ":")
		} else if match := yarnField.FindStringSubmatch(line); match != nil && len(entries) > 0 {
			entries[len(entries)-1].set(match[1], match[2])
		}
	}
	return entries, complete
}

func (e *yarnEntry) set(key, value string) {
	if quoted, err := strconv.QuotedPrefix(value); err == nil {
		value, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it.
	}
	field := map[string]*string{
		"version": &e.version, "resolved": &e.resolved, "integrity": &e.integrity,
		"resolution": &e.resolution, "checksum": &e.checksum,
	}[key]
	if field != nil {
		*field = value
	}
}

var sha1Fragment = regexp.MustCompile(`#([0-9a-f]{40})$`)

// classicPackages returns a package for each name in a heading of Yarn 1, such as `a@^1.0.0, "b@npm:a@1":`.
func (e yarnEntry) classicPackages() (packages []Package) {
	seen := map[string]bool{}
	for pattern := range strings.SplitSeq(strings.TrimSuffix(e.heading, ":"), ", ") {
		alias, wanted := splitNPMName(strings.Trim(pattern, `"`))
		name := alias
		if target, ok := strings.CutPrefix(wanted, "npm:"); ok {
			name, _ = splitNPMName(target)
		}
		local := !isRemote(e.resolved) && (strings.HasPrefix(wanted, "file:") || strings.HasPrefix(wanted, "link:"))
		if seen[name] || local || e.version == "" {
			continue
		}
		seen[name] = true
		p := npmPackage(name, e.version, e.resolved, e.heading)
		p.Checksums = integrity(e.integrity)
		if match := sha1Fragment.FindStringSubmatch(e.resolved); match != nil {
			p.Checksums = append(p.Checksums, hexChecksum(onlyFile, "sha1:"+match[1])...)
		}
		if alias != name {
			p.StandsFor = alias
		}
		packages = append(packages, p)
	}
	return packages
}

func readYarnYAML(text string) (packages []Package, _ error) {
	documents, err := decodeYAML(text)
	for _, document := range documents {
		cacheKey := yamlField(yamlField(document, "__metadata"), "cacheKey").Value
		for heading, node := range yamlEntries(document) {
			e := yarnEntry{heading: heading}
			for key, value := range yamlEntries(node) {
				e.set(key, value.Value)
			}
			packages = append(packages, e.modernPackages(cacheKey)...)
		}
	}
	return packages, err
}

// modernPackages returns none for a workspace or a link, nor for a patch, whose package has an entry of its own.
func (e yarnEntry) modernPackages(cacheKey string) []Package {
	name, reference := splitNPMName(e.resolution)
	var p Package
	if release, ok := strings.CutPrefix(reference, "npm:"); ok {
		version, parameters, _ := strings.Cut(release, "::")
		query, _ := url.ParseQuery(parameters) // What it could read is enough.
		p = npmPackage(name, version, query.Get("__archiveUrl"), e.heading)
		if p.Origins[0].Address != "" {
			p.Origins[0].Address = parameters
		}
	} else if isRemote(reference) && !strings.HasPrefix(reference, "patch:") {
		p = Package{Name: name, Version: e.version, Origins: []Origin{directAt(reference)}, Heading: e.heading}
	} else {
		return nil
	}
	if alias, _ := splitNPMName(strings.Trim(e.heading, `"`)); alias != name {
		p.StandsFor = alias
	}
	// The hash is of Yarn's own copy, whose layout changes with the cache key.
	key, digest, prefixed := strings.Cut(e.checksum, "/")
	if !prefixed {
		key, digest = cacheKey, e.checksum
	}
	if digest != "" && key != "" {
		p.Checksums = []Checksum{{File: onlyFile, Algorithm: "yarn " + key, Digest: digest, Text: digest}}
	}
	return []Package{p}
}

func yarnExcerpt(text string) (packages []Package, _ error) {
	entries, _ := scanYarn(text)
	for _, e := range entries {
		if e.resolution != "" {
			packages = append(packages, e.modernPackages("")...)
		} else if e.resolved != "" {
			packages = append(packages, e.classicPackages()...)
		}
	}
	return packages, nil
}
