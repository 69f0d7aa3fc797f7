package testrun

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

var (
	tapVerdict = regexp.MustCompile(`^ *(not )?ok(?: (\d+))?(?: -)?(?: (.*))?$`)
	tapSkipped = regexp.MustCompile(`(?i)(^|\s)# *(skip|todo)`)
	tapComment = regexp.MustCompile(`(^|\s+)#.*`)
	tapBreak   = regexp.MustCompile(`^ *((not )?ok( |$)|\d+\.\.\d+|# Subtest)`)
	tapFile    = regexp.MustCompile(`^\S+\.[cm]?js$`)
)

// parseTAP takes a bare "ok" for a test only beside a plan, since any script may print that.
func parseTAP(lines []string) (tests []test) {
	planned := strings.Contains("\n"+strings.Join(lines, "\n"), "\n1..")
	count := 0
	for i, line := range lines {
		if strings.HasPrefix(line, "Bail out!") {
			tests = append(tests, test{group: "Bail out!", failed: true, detail: line})
		}
		m := tapVerdict.FindStringSubmatch(line)
		if m == nil || !planned && m[2] == "" && !strings.Contains(line, "ok - ") {
			continue
		}
		count++
		name := cmp.Or(strings.TrimSpace(tapComment.ReplaceAllString(m[3], "")), "test "+cmp.Or(m[2], strconv.Itoa(count)))
		failed := m[1] != ""
		passedFile := !failed && tapFile.MatchString(name) // An old Node lists files as well as tests.
		if !tapSkipped.MatchString(m[3]) && !passedFile {
			tests = append(tests, test{name: name, failed: failed, detail: joinUntil(lines[i+1:], tapBreak)})
		}
	}
	return tests
}
