package testrun

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	goName        = regexp.MustCompile(`^(Test|Example|Fuzz)\S*$`)
	goCurrentTest = regexp.MustCompile(`=== (RUN|CONT|NAME|PAUSE) +(\S*)$`)
	goVerdict     = regexp.MustCompile(`--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$`)
	goPackage     = regexp.MustCompile(`^(ok  |FAIL|\?   )\t(\S+)(\s.*)?$`)
	goBuild       = regexp.MustCompile(`^# \[?([^\s\]]+)`)
	goBreak       = regexp.MustCompile(`^(# |=== |FAIL|PASS|ok  \t|\?   \t|testing: )`)
	goCrash       = regexp.MustCompile(`(?m)^(panic|fatal error): `)
)

// parseGo reads `go test -v`, which prints each package's tests together and then names the package.
func parseGo(lines []string) (tests []test) {
	lines = fromGoJSON(lines)
	builds, current := map[string]string{}, ""
	verdicts, output := map[string]string{}, map[string][]string{}
	for i, line := range lines {
		if m := goBuild.FindStringSubmatch(line); m != nil {
			builds[strings.TrimSuffix(m[1], "_test")] += joinUntil(lines[i+1:], goBreak) + "\n"
		}
		if m := goCurrentTest.FindStringSubmatch(line); m != nil {
			current = m[2]
			if m[1] == "RUN" && verdicts[current] != "FAIL" {
				verdicts[current] = "RUN"
			}
		} else if m := goVerdict.FindStringSubmatch(line); m != nil {
			current = m[2]
			if verdicts[current] != "FAIL" {
				verdicts[current] = m[1]
			}
		} else if m := goPackage.FindStringSubmatch(line); m != nil {
			output[""] = append(output[""], builds[m[2]], line)
			tests = append(tests, goTests(m[2], m[1] == "FAIL", verdicts, output)...)
			verdicts, output, current = map[string]string{}, map[string][]string{}, ""
		} else if line == "PASS" || line == "FAIL" {
			current = ""
		} else {
			output[current] = append(output[current], line)
		}
	}
	return tests
}

// goTests counts a test that never ended, in a package that failed, as failed.
func goTests(pkg string, failed bool, verdicts map[string]string, output map[string][]string) (tests []test) {
	crashed := map[string]bool{} // A panic is printed under the innermost test, and ends its parents too.
	for name, verdict := range verdicts {
		if verdict == "RUN" || goCrash.MatchString(strings.Join(output[name], "\n")) {
			for crashed[name] = true; strings.Contains(name, "/"); crashed[name] = true {
				name = name[:strings.LastIndex(name, "/")]
			}
		}
	}
	for name, verdict := range verdicts {
		if broke := failed && (verdict == "FAIL" || verdict == "RUN"); broke || verdict == "PASS" {
			tests = append(tests, test{pkg, name, broke, crashed[name], strings.Join(output[name], "\n")})
		}
	}
	if failed && !anyFailed(tests) {
		own := output[""]
		if strings.HasSuffix(own[len(own)-1], " failed]") && own[len(own)-2] != "" {
			own = own[len(own)-2:] // the rest may be other packages' errors
		}
		tests = append(tests, test{group: pkg, failed: true, detail: strings.Join(own, "\n")})
	}
	return tests
}

// fromGoJSON turns the events of `go test -json` back into text, a package at a time.
func fromGoJSON(lines []string) (plain []string) {
	pending := map[string][]string{}
	for _, line := range lines {
		var event struct{ Action, Package, Test, Output string }
		if !strings.HasPrefix(line, "{") || json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
			plain = append(plain, line)
			continue
		}
		pending[event.Package] = append(pending[event.Package], event.Output)
		if event.Package == "" || event.Test == "" && slices.Contains([]string{"pass", "fail", "skip"}, event.Action) {
			text := strings.TrimSuffix(strings.Join(pending[event.Package], ""), "\n")
			plain = append(plain, strings.Split(text, "\n")...)
			delete(pending, event.Package)
		}
	}
	return plain
}
