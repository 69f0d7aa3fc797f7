package testrun

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	pytestProgress = regexp.MustCompile(`^(\S+\.py)::(.+?)(?: <- \S+)? (PASSED|FAILED|ERROR)(?: +\[ *[\d/%]+\])?$`)
	pytestSummary  = regexp.MustCompile(`^(PASSED|FAILED|ERROR) (.+?\.py)(?:::([^\s\[]+(?:\[.*?\])?))?(?: - .*)?$`)
	pytestSection  = regexp.MustCompile(`^_+ (?:ERROR (?:collecting|at \w+ of) )?(.*[^_ ].*?) _+$`)
	pytestBreak    = regexp.MustCompile(`^_+ .*[^_ ].* _+$|^=+ .* =+$`)
	pytestConftest = regexp.MustCompile(`^ImportError while loading conftest '(.+)'`)
)

// parsePytest reads the closing summary, and the progress lines in case the command asked for another summary.
func parsePytest(lines []string) (tests []test) {
	sections, summarised := map[string][]string{}, map[string]bool{}
	var progress []test
	inSummary := false
	for i, line := range lines {
		if strings.HasPrefix(line, "=") {
			inSummary = strings.Contains(line, " short test summary info ")
		}
		if m := pytestSection.FindStringSubmatch(line); m != nil {
			sections[m[1]] = append(sections[m[1]], joinUntil(lines[i+1:], pytestBreak))
		} else if m := pytestSummary.FindStringSubmatch(line); m != nil && inSummary {
			t := test{m[2], m[3], m[1] != "PASSED", line}
			tests = append(tests, t)
			summarised[t.id()] = true
		} else if m := pytestProgress.FindStringSubmatch(line); m != nil {
			progress = append(progress, test{m[1], m[2], m[3] != "PASSED", line})
		} else if m := pytestConftest.FindStringSubmatch(line); m != nil {
			tests = append(tests, test{m[1], "", true, joinUntil(lines[i:], pytestBreak)})
		}
	}
	for _, t := range progress {
		if !summarised[t.id()] {
			tests = append(tests, t)
		}
	}
	for i, t := range tests { // a section's title has no file, but namesakes come in the summary's order
		title := cmp.Or(strings.ReplaceAll(t.name, "::", "."), t.group)
		if queue := sections[title]; t.failed && len(queue) > 0 {
			tests[i].detail = queue[0]
			sections[title] = queue[1:]
		}
	}
	return tests
}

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
			t := test{strings.TrimSuffix(m[2], "."+m[1]), m[1], true, strings.Trim(joinUntil(lines[i+1:], unittestBreak), "-\n")}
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
