//go:build unix

package fix_test

import (
	"testing"

	"sotto/internal/agent"
	"sotto/internal/config"
	"sotto/internal/fixrecord"
	"sotto/internal/testbed/expect"
	"sotto/models"
)

func provenFinding(id, path, name, code string) fixrecord.Comment {
	c := fixrecord.FromFinding(models.Finding{
		Path: "m.py", StartLine: 2, Title: "It squares",
		Proof: &models.Proof{State: models.ProofReproduced, Path: path, Name: name, Code: code},
	})
	c.ID = id
	return c
}

func TestAFixStartsFromTheProofsTest(t *testing.T) {
	p := newProject(t, nil)
	p.Comments = []fixrecord.Comment{
		provenFinding("1", "test_proof.py", "test_three", testThree),
		provenFinding("2", "test_again.py", "test_four", "def test_four():\n    assert double(4) == 8\n"),
	}
	record := p.run(fixCode(), done("test_two"))
	expectStates(t, record, fixrecord.Fixed, fixrecord.Fixed)
	expect.Equal(t, "what sotto ran", purposes(record.Tasks[0]), []string{"red test_three", "verify test_three", "suite"})
	expect.Equal(t, "the test", p.git.Git("show", "fixes:test_proof.py"), testThree)
	expectText(t, record.Tasks[1].Outcome(), "The fix for an earlier comment made test_four pass.")
	expectStates(t, p.run(), fixrecord.Fixed, fixrecord.Fixed)
}

func TestAProofThatNoLongerFailsIsLeftOut(t *testing.T) {
	p := newProject(t, nil)
	p.Comments[0] = provenFinding("1", "test_proof.py", "test_zero", "def test_zero():\n    assert double(0) == 0\n")
	expectStates(t, p.run(honestFix()...), fixrecord.Fixed)
	expect.Equal(t, "changed files", p.git.Git("diff", "--name-only", p.Base, "fixes"), "m.py\ntest_m.py\n")
}

func TestOnlyTheBrokenTestEndsItsTask(t *testing.T) {
	p := newProject(t, files{"test_m.py": testTwo + testThree})
	p.Settings.Fix.Attempts = 1
	p.Comments[0] = fixrecord.FromFinding(models.Finding{
		Source: models.SourceTests, Path: "m.py", StartLine: 2, Title: "This change breaks test_m.py::test_three",
	})
	other := addTest("def test_one():\n    assert double(1) == 4\n")
	expectStates(t, p.run(other, edit("m.py", "n * n", "4"), done("test_one")), fixrecord.NeedsHuman)
	expectStates(t, p.run(fixCode(), done("")), fixrecord.Fixed)
}

func TestAFixRunsTheSuitesOfItsFilesInTheirFolders(t *testing.T) {
	all := files{}
	for path, text := range projectFiles(t) {
		all["api/"+path], all["web/"+path] = text, text
	}
	p := newProject(t, all)
	p.Settings.Fix.Attempts, p.Settings.Fix.FilePercent = 1, 200
	p.Settings.Commands = config.Commands{Folders: []config.Suite{
		{Dir: "api", Test: p.Settings.Commands.Test}, {Dir: "web", Test: p.Settings.Commands.Test},
	}}
	p.Comments[0].Path = "api/m.py"
	test := agent.Action{"action": "add_test", "path": "api/test_m.py", "code": testThree}
	mend := edit("api/m.py", "n * n", "n * 2")

	record := p.run(test, mend, edit("web/m.py", "n * n", "n"), done(""))
	expectText(t, record.Tasks[0].Detail, "now does: web/test_m.py::test_two")
	record = p.run(test, mend, done(""))
	expectStates(t, record, fixrecord.Fixed)
	expectText(t, record.Tasks[0].TestSummary(), "2 tests passed in all")
}

func TestACommandThatNamesNoTestMustFailWithoutTheFix(t *testing.T) {
	p := newProject(t, nil)
	p.Settings.Fix.Attempts = 1
	p.Settings.Commands.Test = "env -i sh runtests.sh; status=$?; rm junit.xml; exit $status"
	p.Comments[0].Text = "Rename it."
	record := p.run(edit("m.py", "def double(n):", "def double(n):  # twice"), done(""))
	expectStates(t, record, fixrecord.NeedsHuman)

	record = p.run(honestFix()...)
	expectStates(t, record, fixrecord.Fixed)
	expect.Equal(t, "the summary", record.Tasks[0].TestSummary(),
		"The test command fails without the change and passes with it.")
	expectText(t, record.Flags[0], "only its exit code was checked")
}
