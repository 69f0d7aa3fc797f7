package lockfile

import (
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

func readGoMod(text string) ([]Package, error) {
	file, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil {
		return nil, err
	}
	replacements := map[module.Version]module.Version{}
	for _, r := range file.Replace {
		replacements[r.Old] = r.New
	}
	var packages []Package
	for _, r := range file.Require {
		used, replaced := replacements[r.Mod]
		if !replaced {
			used, replaced = replacements[module.Version{Path: r.Mod.Path}]
		}
		switch {
		case !replaced:
			packages = append(packages, goModule(r.Mod, ""))
		case used.Version != "": // One with no version is a folder.
			packages = append(packages, goModule(used, r.Mod.Path))
		}
	}
	return packages, nil
}

// goModule returns a module that is used in place of the one at replaces, unless that is empty.
// Its origin is the host with which its path starts.
func goModule(m module.Version, replaces string) Package {
	if replaces == m.Path {
		replaces = ""
	}
	host, _, _ := strings.Cut(m.Path, "/")
	origin := Origin{Kind: Registry, Host: hostOf("https://" + host), Public: replaces == "", Address: m.Path}
	return Package{
		Name: m.Path, Version: m.Version, StandsFor: replaces, Origins: []Origin{origin}, Heading: m.Path + " " + m.Version,
	}
}

var goModLine = regexp.MustCompile(`(?m)^(?:require |replace |\t)(?:(\S+)(?: v\S+)? => )?(\S+\.\S+) (v\d\S*)`)

func goModExcerpt(text string) (packages []Package, _ error) {
	for _, match := range goModLine.FindAllStringSubmatch(text, -1) {
		packages = append(packages, goModule(module.Version{Path: match[2], Version: match[3]}, match[1]))
	}
	return packages, nil
}

// readGoSum gives checksums alone. The file keeps those of versions that the build does not use.
func readGoSum(text string) (packages []Package, _ error) {
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		} else if len(fields) != 3 {
			return nil, ErrSyntax
		}
		version, file, _ := strings.Cut(fields[1], "/")
		if file == "" {
			file = onlyFile
		}
		algorithm, digest, _ := strings.Cut(fields[2], ":")
		packages = append(packages, Package{
			Name: fields[0], Version: version, Unlisted: true, Heading: fields[0] + " " + fields[1] + " ",
			Checksums: []Checksum{{File: file, Algorithm: algorithm, Digest: digest, Text: digest}},
		})
	}
	return packages, nil
}
