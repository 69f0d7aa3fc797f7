package lockfile

import (
	"regexp"
	"strings"
)

// An entry is what some lines of a lockfile show of one package.
type entry struct{ heading, name, version, address, checksum string }

// scanEntries reads lines that are too few to decode in their file's syntax. The pattern is tried on each line,
// and its groups are named as an entry's fields. A line with a heading starts an entry, and a field keeps its
// first value.
func scanEntries(text string, pattern *regexp.Regexp) (entries []entry) {
	for line := range strings.SplitSeq(text, "\n") {
		match := pattern.FindStringSubmatchIndex(line)
		for i, group := range pattern.SubexpNames() {
			if match == nil || group == "" || match[2*i] < 0 {
				continue
			}
			value := line[match[2*i]:match[2*i+1]]
			if group == "heading" {
				entries = append(entries, entry{heading: value})
			} else if len(entries) > 0 {
				entries[len(entries)-1].set(group, value)
			}
		}
	}
	return entries
}

func (e *entry) set(name, value string) {
	fields := map[string]*string{"name": &e.name, "version": &e.version, "address": &e.address, "checksum": &e.checksum}
	if field := fields[name]; *field == "" {
		*field = value
	}
}
