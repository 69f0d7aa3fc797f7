package testrun

import (
	"regexp"
	"strings"
)

var (
	unittestStart   = regexp.MustCompile(`^(\w+) \(([\w.]+)\)(?: \.\.\. |$)`)
	unittestVerdict = regexp.MustCompile(`(?:^| \.\.\. )(ok|FAIL|ERROR|skipped .*|expected failure|unexpected success)$`)
	unittestFailure = regexp.MustCompile(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]+) \(([\w.]+)\)`)
	unittestBreak   = regexp.MustCompile(`^={70}$|^Ran \d+ tests? in `)
)

// parseUnittest reads `unittest -v`, where a docstring or a test's own output may come between a name and its verdict.
func parseUnittest(lines []string) (tests []test) {
	var current []string
	for i, line := range lines {
		if m := unittestFailure.FindStringSubmatch(line); m != nil {
			t := test{
				group: strings.TrimSuffix(m[2], "."+m[1]), name: m[1], failed: true, errored: strings.HasPrefix(line, "ERROR"),
				detail: strings.Trim(joinUntil(lines[i+1:], unittestBreak), "-\n"),
			}
			if t.group == "unittest.loader._FailedTest" || strings.HasPrefix(t.name, "setUp") {
				t.group, t.name = strings.TrimPrefix(t.group+"."+t.name, "unittest.loader._FailedTest."), ""
			}
			tests = append(tests, t)
		} else if m := unittestStart.FindStringSubmatch(line); m != nil {
			current = m
		}
		if m := unittestVerdict.FindStringSubmatch(line); m != nil && current != nil {
			if m[1] == "ok" {
				tests = append(tests, test{group: strings.TrimSuffix(current[2], "."+current[1]), name: current[1]})
			}
			current = nil
		}
	}
	return tests
}
