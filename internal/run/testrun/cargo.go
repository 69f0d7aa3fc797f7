package testrun

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// cargoTarget matches the start of a crate's unit tests, a file of integration tests, or a crate's examples.
	cargoTarget = regexp.MustCompile(
		`^ +(?:Running unittests .*[/(](\w+)-[0-9a-f]+\)|Running (.+\.rs) \(.*\)|Doc-tests (\S+))$`)
	cargoStart   = regexp.MustCompile(`^running \d+ tests?$`)
	cargoVerdict = regexp.MustCompile(`^test (.+?)(?: - (?:should panic|compile|compile fail))? \.\.\. (.*)$`)
	cargoSection = regexp.MustCompile(`^---- (.+) stdout ----$`)
	cargoBreak   = regexp.MustCompile(`^---- .+ stdout ----$|^(failures|successes):$`)
	// With --nocapture there are no sections, but a panic names its test.
	cargoPanic   = regexp.MustCompile(`thread '(.+)' (?:\(\d+\) )?panicked at `)
	cargoNext    = regexp.MustCompile(`^(test |failures:$|thread ')`)
	cargoExample = regexp.MustCompile(`^(\S+\.rs) - (?:(.+) )?\(line \d+\)$`)
	// rustError matches a failure that is no assertion's. One with a message of its own looks like any other panic.
	rustError = regexp.MustCompile("(?m)^(Error: |called `(Option|Result)::|index out of bounds|attempt to |" +
		"not (yet )?implemented|internal error: entered unreachable|Couldn't compile the test)|" +
		`^ +\d+: core::(option::|result::|slice::|str::|cell::|panicking::panic_(const|bounds))`)
)

// parseCargo reads `cargo test`, which names each test program and then prints what that does.
func parseCargo(lines []string) (tests []test) {
	group, start := "", -1
	for i, line := range lines {
		target := cargoTarget.FindStringSubmatch(line)
		finished := strings.HasPrefix(line, "test result: ")
		crashed := target != nil || strings.HasPrefix(line, "error: test failed")
		if start >= 0 && (finished || crashed) {
			tests, start = append(tests, cargoTests(cmp.Or(group, "crate"), lines[start:i], finished)...), -1
		}
		if target != nil {
			group = strings.Join(target[1:], "")
		} else if start < 0 && cargoStart.MatchString(line) {
			start = i + 1
		}
	}
	return tests
}

// cargoTests reads the output of one test program. What a test prints may come between its name and its verdict, so
// the closing list of failures has the last word.
func cargoTests(group string, lines []string, finished bool) (tests []test) {
	verdicts, details := map[string]string{}, map[string]string{}
	inList, inSections := false, false
	for i, line := range lines {
		if name, ok := strings.CutPrefix(line, "    "); ok && inList {
			verdicts[name] = "FAILED"
			continue
		}
		inList = line == "failures:"
		if m := cargoSection.FindStringSubmatch(line); m != nil {
			details[m[1]], inSections = joinUntil(lines[i+1:], cargoBreak), true
		} else if m := cargoVerdict.FindStringSubmatch(line); m != nil && !inSections {
			verdicts[m[1]] = m[2]
		} else if m := cargoPanic.FindStringSubmatch(line); m != nil && !inSections {
			details[m[1]] = line + "\n" + joinUntil(lines[i+1:], cargoNext)
		}
	}
	end := strings.Join(lines[max(0, len(lines)-30):], "\n")
	for name, verdict := range verdicts {
		t := test{group: group, name: name, detail: cmp.Or(details[name], end)}
		crashed := !finished && verdict != "ok" && verdict != "FAILED"
		t.failed, t.errored = verdict == "FAILED" || crashed, crashed || rustError.MatchString(details[name])
		if m := cargoExample.FindStringSubmatch(name); m != nil { // Its line changes with any edit above it.
			t.name = cmp.Or(m[2], m[1]) + " (doc)"
		}
		if !strings.HasPrefix(verdict, "ignored") {
			tests = append(tests, t)
		}
	}
	if !finished && !anyFailed(tests) {
		tests = append(tests, test{group: group, failed: true, detail: end})
	}
	return tests
}
