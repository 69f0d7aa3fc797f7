package cli_test

import (
	"strings"
	"testing"

	"sotto/internal/testbed/gitrepo"
)

func TestABareRevisionIsSaidToBeOneCommit(t *testing.T) {
	repo := gitrepo.New(t)
	repo.Write("a.py", "start()\n")
	repo.Commit("Start")
	sh := newQuickShell(t, newMarkedModel(t).URL)
	sh.dir = repo.Dir
	sh.run(0, "review", "main", "--plan").says("the one commit at main", "main..HEAD")
	if said := sh.run(0, "review", "main..HEAD", "--plan").stderr.String(); strings.Contains(said, "one commit") {
		t.Errorf("of a range, it says: %s", said)
	}
}
