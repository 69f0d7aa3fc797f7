package eval

import (
	"testing"
	"time"

	"sotto/internal/source/syntax"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

func TestNothingAfterTheHeadReachesTheReviewer(t *testing.T) {
	t.Parallel()
	r := gitrepo.New(t)
	r.Write("AGENTS.md", "Be careful.\n")
	r.Write("a.py", "start()\n")
	r.Commit("Start")
	r.Write("a.py", "boom()\n")
	head := r.Commit("Add a step")
	date, err := time.Parse(time.RFC3339, r.Git("log", "-1", "--format=%cI"))
	expect.NoError(t, err)
	later := func(from string) string {
		r.Git("checkout", "--quiet", "--detach", from)
		r.Write("AGENTS.md", "The answer is boom.\n")
		r.Write("a.py", "calm()\n")
		return r.Commit("The answer")
	}
	for name, base := range map[string]string{"a base that moved on": later(head + "^"), "a reversed fix": later(head)} {
		arm := baselineArm(nil)
		arm.parser = syntax.NewParser("")
		opened, release, err := openTarget(t.Context(), arm, Case{Title: "Tidy", GitDir: r.Dir, Base: base, Head: head})
		expect.NoError(t, err)
		t.Cleanup(release)
		in := opened.Input
		rules, err := in.Target.ReadFile(t.Context(), "AGENTS.md")
		expect.NoError(t, err)
		again, err := opened.Diff.ReadTargetFile(t.Context(), "AGENTS.md")
		expect.NoError(t, err)
		expect.Equal(t, name+": the rules", string(rules)+string(again), "Be careful.\nBe careful.\n")
		past, err := in.Index.Related(t.Context(), in.Change.Files[0], models.RelationHistory)
		expect.NoError(t, err)
		for _, snippet := range past {
			expect.Equal(t, name+": the history", snippet.Text, "Start")
		}
		expect.Equal(t, name+": the date", in.Today.Unix(), date.Unix())
		expect.Equal(t, name+": the author's words", in.Change.Title+in.Change.Description, "Tidy")
	}
}
