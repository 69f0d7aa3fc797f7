package testrun

import "regexp"

const (
	mavenLevel   = `^(?:\[\w+\] )?`
	mavenElapsed = ` +(?:-- )?Time elapsed: [\d.,]+ s(?:ec)?( +<<< (?:FAILURE|ERROR)!)?$`
)

var (
	surefire2 = regexp.MustCompile(mavenLevel + `([\w$]+(?:\[.*\])?)\(([\w.$]+)\)` + mavenElapsed)
	surefire3 = regexp.MustCompile(mavenLevel + `((?:[\w$]+\.)*[A-Z][\w$]*)(?:\.([\w$]+)(?:[({].*?[)}])?(\[.*\])?)?` +
		mavenElapsed)
	surefireRun  = regexp.MustCompile(mavenLevel + `Running ([\w.$]+)$`)
	surefireBare = regexp.MustCompile(mavenLevel + `([a-z_][\w$]*)(?:[({].*?[)}])?(\[.*\])?` + mavenElapsed)
	javacError   = regexp.MustCompile(`^\[ERROR\] (.+\.java):\[\d+,\d+\] `)
	mavenBreak   = regexp.MustCompile(`^\[\w+\]|Time elapsed: |^Results`)
)

// parseMaven reads Surefire's plain report, in the forms of its several versions, and the compiler's errors.
func parseMaven(lines []string) (tests []test) {
	class := ""
	for i, line := range lines {
		var t test
		if m := surefireRun.FindStringSubmatch(line); m != nil {
			class = m[1]
		} else if m := surefire2.FindStringSubmatch(line); m != nil && (class == "" || m[2] == class) {
			t = test{group: m[2], name: m[1], failed: m[3] != ""}
		} else if m := surefire3.FindStringSubmatch(line); m != nil {
			t = test{group: m[1], name: m[2] + m[3], failed: m[4] != ""}
		} else if m := surefireBare.FindStringSubmatch(line); m != nil {
			t = test{group: class, name: m[1] + m[2], failed: m[3] != ""}
		} else if m := javacError.FindStringSubmatch(line); m != nil {
			t = test{group: m[1], failed: true}
		}
		if t.failed || t.name != "" {
			t.detail = line + "\n" + joinUntil(lines[i+1:], mavenBreak)
			tests = append(tests, t)
		}
	}
	return tests
}
