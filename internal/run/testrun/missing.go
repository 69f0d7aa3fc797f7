package testrun

import (
	"regexp"
	"slices"
	"strings"
)

// nodePackage matches the name of an npm package, and neither a path nor an alias such as "@/cart".
const nodePackage = `((?:@\w[\w.-]*/)?\w[\w.-]*)(?:/[^'"\s]*)?`

// notFound matches how each tool says that a dependency is not there. One of its groups has the name.
var notFound = regexp.MustCompile(`(?m)` + strings.Join([]string{
	`No module named (?:'(\w+)'|(\w+)$)`, // With a dot in the name, the package itself was found.
	`Cannot find package '` + nodePackage + `'`,
	`Cannot find module '` + nodePackage + `'(?:$| from | or its )`,
	`Failed to resolve import "` + nodePackage + `"`,
	`Failed to load url ` + nodePackage + ` \(resolved id: \w`,
	`^npm (?:error|ERR!) request to https?://[^/]+/(\S+) failed: cache mode`,
	`^npm (?:error|ERR!) npx canceled due to missing packages.*\["(@?[^@"]+)`,
	`cannot find module providing package (\S+): module lookup disabled`,
	`(\S+)@v\S+: module lookup disabled`,
	"no matching package (?:named `([^`]+)` found|found\\s+searched package name: `([^`]+)`)",
	"failed to (?:download|select a version for the requirement) `([\\w-]+) ",
	"failed to get `([^`]+)` as a dependency",
	`the artifact ([\w.-]+:[\w.-]+):\S+ has not been downloaded`,
	`No cached version of ([\w.-]+:[\w.-]+):\S+ available for offline mode`,
	`^(?:/bin/)?sh: (?:1: |line 1: )?(?:\S*/\.?bin/)?([\w.-]+): (?:command )?not found`,
	`^make(?:\[\d+\])?: (?:\S*/\.?bin/)?([\w.-]+): (?:No such file or directory|Command not found)$`,
}, "|"))

var (
	// goDownload matches where Go names a module that it lacks. The error that follows names only the importing file.
	goDownload = regexp.MustCompile(`(?m)^go: downloading (\S+) v`)
	goOffline  = regexp.MustCompile(`module lookup disabled by GOPROXY=off|/cache/download.*: read-only file system`)
	// notBuilt matches the errors with which a run ends before it can name a test or a file.
	notBuilt = regexp.MustCompile(`SyntaxError|Exception during run|Cannot find (module|package)|error TS\d+|` +
		`Compilation (failed|error)|COMPILATION ERROR|could not compile|errors parsing go\.mod`)
)

// findMissing looks for missing dependencies in what failed. A failed assertion may quote any text, so it is not read.
func (o *Outcome) findMissing() {
	texts := map[string]string{}
	for _, id := range o.Errored {
		texts[id] = o.Details[id]
	}
	if o.Exit != 0 && o.Limit == "" && len(o.Failed) == 0 {
		texts[""] = colours.ReplaceAllString(o.Output, "")
		o.Unbuilt = notBuilt.MatchString(texts[""])
	}
	downloads := namesIn(o.Output, goDownload)
	for id, text := range texts {
		names := namesIn(text, notFound)
		if len(names) == 0 && goOffline.MatchString(text) {
			names = downloads
		}
		if len(names) == 0 {
			continue
		} else if o.Needs == nil {
			o.Needs = map[string][]string{}
		}
		o.Needs[id], o.Missing = names, append(o.Missing, names...)
		o.Unbuilt = o.Unbuilt || id == ""
	}
	slices.Sort(o.Missing)
	o.Missing = slices.Compact(o.Missing)
}

// namesIn returns what a pattern's groups match in a text, in order and each once.
func namesIn(text string, pattern *regexp.Regexp) []string {
	const maxMatches = 50
	names := map[string]bool{}
	for _, match := range pattern.FindAllStringSubmatch(text, maxMatches) {
		names[strings.Join(match[1:], "")] = true
	}
	return sortedKeys(names)
}

var (
	javacError     = regexp.MustCompile(`^\[ERROR\] (.+\.java):\[\d+,\d+\] |^(\S+\.java):\d+: error: `)
	conftestError  = regexp.MustCompile(`^ImportError while loading conftest '(.+)'`)
	rustcPlace     = regexp.MustCompile(`^ *--> (.+\.rs):\d+:\d+$`)
	loadErrorBreak = regexp.MustCompile(`^\[\w+\]|^$`)
)

// parseLoadErrors returns the files that keep a runner from starting, so that it writes no results.
func parseLoadErrors(lines []string) (tests []test) {
	ranRust := false // After that, a compiler's errors are those of a test.
	for i, line := range lines {
		ranRust = ranRust || cargoStart.MatchString(line)
		m := javacError.FindStringSubmatch(line)
		if m == nil {
			m = conftestError.FindStringSubmatch(line)
		}
		if m == nil && !ranRust && strings.HasPrefix(line, "error") && i+1 < len(lines) {
			m = rustcPlace.FindStringSubmatch(lines[i+1])
		}
		if m != nil {
			detail := line + "\n" + joinUntil(lines[i+1:], loadErrorBreak)
			tests = append(tests, test{group: strings.Join(m[1:], ""), failed: true, detail: detail})
		}
	}
	return tests
}
