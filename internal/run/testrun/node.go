package testrun

import (
	_ "embed" // for the reporter
	"encoding/base64"
	"encoding/json"
	"regexp"
)

//go:embed reporter.mjs
var reporter []byte

// nodeEnd is the reporter's last line.
const nodeEnd = "node:test:end"

var (
	nodeVerdict = regexp.MustCompile(`^node:test:(pass|fail) (\[.*\])$`)
	notIndented = regexp.MustCompile(`^\S`)
)

// nodeReporter returns options for NODE_OPTIONS. Once there are two reporters, Node wants a destination for each.
func (p *plan) nodeReporter() string {
	if p.noReporter {
		return ""
	}
	const destination = " --test-reporter-destination=stdout"
	options := "--test-reporter=data:text/javascript;base64," + base64.StdEncoding.EncodeToString(reporter) + destination
	if p.otherReporter {
		options += destination
	}
	return options
}

func parseNode(lines []string) (tests []test) {
	for i, line := range lines {
		var where [2]string
		if m := nodeVerdict.FindStringSubmatch(line); m != nil && json.Unmarshal([]byte(m[2]), &where) == nil {
			tests = append(tests, test{where[0], where[1], m[1] == "fail", joinUntil(lines[i+1:], notIndented)})
		}
	}
	return tests
}
