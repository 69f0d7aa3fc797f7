//go:build unix

package eval

import (
	"testing"

	"sotto/internal/config"
	"sotto/internal/testbed/expect"
	"sotto/review"
)

func TestAnalysersRunOnCasesThatHaveOnlyADiff(t *testing.T) {
	t.Parallel()
	s := config.Defaults()
	s.Commands.Test = "false"
	expect.NoError(
		t,
		s.Set("analysers", `[{name: ruff, programs: [grep], files: ["*.py"], command: "grep -Hn x $@ || true",
		pattern: '^(?P<file>.+):(?P<line>\d+):(?P<message>.*)', rules: [{ids: ["*"], severity: major, category: bug}]}]`),
	)
	arm := Arm{
		ChecksOnly: true, Analysers: true, Unconfined: true, Settings: s,
		Policy: func(path string) review.Policy { return s.Policy(config.Repository{}, config.Subject{}, path) },
	}
	const edit = `{"id":"c","diff":"--- a/c.py\n+++ b/c.py\n@@ -1 +1 @@\n-y\n+z\n","expected":[]}`
	results, err := Runner{}.run(t.Context(), arm, readText(t, twoCases+edit, ""))
	expect.NoError(t, err)
	expect.Equal(t, "the findings", []int{len(results[0].Findings), len(results[1].Findings)}, []int{1, 0})
	expect.Equal(t, "the errors", results[0].Error+results[1].Error, "")
	expect.Contains(t, results[2].Error, "need the whole of c.py")
}
