package lockfile

import (
	"regexp"
	"strings"

	"sotto/models"
)

// maxIndexes is the most registries that one package may have among its origins.
const maxIndexes = 32

var (
	// otherLineEnd matches what else ends a line for Python, and so ends a comment for pip.
	otherLineEnd       = regexp.MustCompile(`[\v\f\x1c-\x1e\x{85}\x{2028}\x{2029}]`)
	requirementComment = regexp.MustCompile(`(?m)(?:^|[ \t])#.*$`)
	// indexOption matches where pip looks for packages: the main index, or a place that it searches as well.
	indexOption = regexp.MustCompile(`(?:^|\s)(?:(-i|--index-url)|--extra-index-url|-f|--find-links)[=\s]*["']?([^\s"']+)`)
	hashOption  = regexp.MustCompile(`--hash[=\s]+(\S+)`)
	// requirement matches a name and its extras, and then an address, one version, or else what may follow a name.
	requirement = regexp.MustCompile(`^(?:(?:-e|--editable)\s+)?([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*` +
		`(?:@\s*(\S+)|\(?===?\s*([\w.!+-]+)\s*(?:$|[\s;),])|$|[<>=!~;(]|--)`)
	// eggAddress matches an address that names its package in the older way.
	eggAddress = regexp.MustCompile(`^(?:(?:-e|--editable)[=\s]*)?(\S+?)[#&]egg=([\w.-]+)`)
)

// readRequirements reads a file for pip. It leaves out the files that this one includes, which are read when
// they change, and any line that is not a requirement.
func readRequirements(text string) (packages []Package, _ error) {
	text = otherLineEnd.ReplaceAllString(text, "\n")
	text = strings.ReplaceAll(requirementComment.ReplaceAllString(text, ""), "\\\n", " ")
	indexes := []Origin{registryAt("https://"+pypiHost, pypiHost)}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if p, ok := readRequirement(line); ok {
			packages = append(packages, p)
			continue
		}
		for _, match := range indexOption.FindAllStringSubmatch(line, -1) {
			if origin := registryAt(match[2], pypiHost); match[1] != "" {
				indexes[0] = origin
			} else if origin.Host != "" {
				indexes = append(indexes, origin)
			}
		}
	}
	if len(indexes) > maxIndexes {
		return nil, models.ErrTooLarge
	}
	for i := range packages {
		if packages[i].Origins == nil {
			packages[i].Origins = indexes
		}
	}
	return packages, nil
}

// readRequirement gives an origin only to a package that is named by its address.
func readRequirement(line string) (p Package, ok bool) {
	address := ""
	if match := requirement.FindStringSubmatch(line); match != nil && !isRemote(line) {
		p.Name, address, p.Version = match[1], match[2], match[3]
	} else if match := eggAddress.FindStringSubmatch(line); match != nil {
		address, p.Name = match[1], match[2]
	} else if wheel := pythonFileName.FindStringSubmatch(fileNameIn(line)); wheel != nil && isRemote(line) {
		address, p.Name, p.Version = line, wheel[1], wheel[2]
	} else {
		return Package{}, false
	}
	if address != "" {
		p.Origins = []Origin{directAt(address)}
	}
	for _, match := range hashOption.FindAllStringSubmatch(line, -1) {
		p.Checksums = append(p.Checksums, hexChecksum("", match[1])...)
	}
	p.Heading = "\n" + strings.Fields(line)[0]
	return p, address == "" || isRemote(address)
}
