//go:build unix

package tests

import (
	"testing"

	"sotto/internal/config"
)

func TestEachFolderRunsItsOwnSuite(t *testing.T) {
	t.Parallel()
	const script = `if grep -q good code.py; then echo "ok 1 - code::works"
		else echo "not ok 1 - code::works"; exit 1; fi`
	project := files{
		"api/code.py": "good\n", "api/test.sh": script, "web/code.py": "good\n", "web/test.sh": script, "old/code.py": "1\n",
	}
	s := config.Defaults()
	s.Commands.Folders = []config.Suite{
		{Dir: "api", Test: "sh test.sh"}, {Dir: "web", Test: "sh test.sh"}, {Dir: "old", Test: "exit 2"},
	}
	scenario{
		change:   files{"api/code.py": "still good\n", "web/code.py": "bad\n"},
		findings: "web/code.py:1 This change breaks code::works", testsRan: true,
	}.check(t, s, project)
	scenario{change: files{"old/code.py": "2\n"}, gap: "old: The tests are broken on the base too"}.check(t, s, project)
}
