package config

import (
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
)

func TestAMistakeInAnAnalysersRowIsNamed(t *testing.T) {
	t.Parallel()
	const row = `[{name: a, files: [x], command: a, rules: [{ids: [A], severity: major, category: bug}]}]`
	s := Defaults()
	expect.NoError(t, s.Set("analysers", row))
	expect.NoError(t, s.Set("analysers", "[{name: ruff, enabled: false}]"))
	for _, c := range []struct{ old, new, want string }{
		{"name: a,", "", "each row needs a name"},
		{"[{name", "[{name: A, enabled: no}, {name", "two rows are named a"},
		{"command: a,", "", "a row needs files, a command and rules"},
		{"command", "comand", `unknown key "comand"`},
		{"command", "settings: [../b], command", "without a folder"},
		{"command", "suppression: '(', command", "a: suppression: error parsing"},
		{"command", "pattern: '(?P<file>.*)', command", "give it the groups"},
		{"ids: [A],", "", "a rule needs ids"},
		{"major", "grave", "grave"},
		{"bug", "defect", "defect"},
		{", category: bug", "", "a severity and a category"},
	} {
		if err := s.Set("analysers", strings.Replace(row, c.old, c.new, 1)); err == nil {
			t.Errorf("%q in place of %q was accepted", c.new, c.old)
		} else {
			expect.Contains(t, err.Error(), c.want)
		}
	}
}
