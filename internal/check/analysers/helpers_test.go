//go:build unix

package analysers

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sotto/internal/check"
	"sotto/internal/config"
	"sotto/internal/testbed/checkbed"
	"sotto/internal/testbed/expect"
)

// files maps paths to their text. An empty text deletes the file.
type files = map[string]string

// A scenario is a change, and what the check should say of it.
type scenario struct {
	base, change files
	// findings has "path:line rule" for each finding, in order and with commas between.
	findings string
	// warning and gap are parts of the only warning and gap, or empty if there is none.
	warning, gap string
}

// only returns settings in which every built-in analyser but one is off.
func only(t *testing.T, name string) config.Settings {
	t.Helper()
	s := config.Defaults()
	table, err := Table(s)
	expect.NoError(t, err)
	for _, a := range table {
		if a.Name != name {
			s.Analysers = append(s.Analysers, config.Analyser{Name: a.Name, Enabled: new(false)})
		}
	}
	return s
}

func (want scenario) input(t *testing.T, s config.Settings) check.Input {
	t.Helper()
	return checkbed.Input(t, s, files{"README.md": "Hello\n"}, want.base, want.change)
}

func (want scenario) check(t *testing.T, in check.Input) check.Result {
	t.Helper()
	result, err := Check{}.Run(t.Context(), in)
	expect.NoError(t, err)
	var found []string
	for _, f := range result.Findings {
		found = append(found, fmt.Sprintf("%s:%d %s", f.Path, f.StartLine, strings.Fields(f.Evidence)[2]))
	}
	slices.Sort(found)
	expect.Equal(t, "findings", strings.Join(found, ", "), want.findings)
	expectOnly(t, "warnings", result.Warnings, want.warning)
	expectOnly(t, "gaps", result.Gaps, want.gap)
	return result
}

func expectOnly(t *testing.T, what string, sentences []string, part string) {
	t.Helper()
	if part == "" && len(sentences) > 0 || part != "" && (len(sentences) != 1 || !strings.Contains(sentences[0], part)) {
		t.Errorf("the %s are %q, want %q", what, sentences, part)
	}
}
