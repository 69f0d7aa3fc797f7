//go:build unix

package lint_test

import (
	"strings"
	"testing"

	"sotto/internal/check/lint"
	"sotto/internal/config"
	"sotto/internal/testbed/checkbed"
	"sotto/internal/testbed/expect"
)

func TestTheLinterIsRun(t *testing.T) {
	for command, want := range map[string]struct {
		results int
		warning string
	}{
		"echo '::notice file=a.sh,line=1::odd'": {results: 1},
		"true":                                  {},
		"echo All checks passed!":               {},
		"echo '<a.sh line=1/>'":                 {warning: "a form that sotto reads"},
		"echo b.sh:1: odd; exit 1":              {warning: "outside the change"},
		"exit 1":                                {warning: "it is empty"},
		"echo '{\"Issues\": []}'":               {warning: "not SARIF"},
		"no-such-linter":                        {warning: "did not run to its end"},
	} {
		s := config.Defaults()
		s.Commands.Lint = command
		result, err := lint.Check{}.Run(t.Context(), checkbed.Input(t, s, map[string]string{"a.sh": "true\n"}))
		expect.NoError(t, err)
		expect.Equal(t, "the results of "+command, len(result.Diagnostics), want.results)
		got := strings.Join(result.Warnings, "\n")
		if len(result.Warnings) != min(len(want.warning), 1) || !strings.Contains(got, want.warning) {
			t.Errorf("the warnings of %s are %q, want %q", command, got, want.warning)
		}
	}
}
