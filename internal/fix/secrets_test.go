//go:build unix

package fix_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"sotto/internal/agent"
	"sotto/internal/fix"
	"sotto/internal/fixrecord"
	"sotto/internal/git"
	"sotto/internal/render"
	"sotto/internal/secret"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakekey"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

func TestAFixKeepsASecretThatItNeverSees(t *testing.T) {
	token := fakekey.Token(1)
	mask := new(secret.Masker).MaskFile("m.py", token)
	p := newProject(t, files{"m.py": "# Signed by " + token + ", badly\r\n" + faultyCode})
	p.Settings.Commands.Lint = "cat m.py"
	p.Comments[0].Text = "This squares it, says " + token
	record := p.run(
		agent.Action{"action": "run", "command": "lint"},
		agent.Action{"action": "search", "text": "Signed"},
		edit("other.py", "1", "'"+mask+"'"),
		edit("m.py", mask, mask[:12]),
		edit("m.py", mask+", badly", mask+", well"),
		addTest(testThree), fixCode(), done("test_three"),
	)
	expectStates(t, record, fixrecord.Fixed)
	for i, told := range []string{"Signed by REDACTED_", mask, "stands for a secret", "stands for a secret", "Edited."} {
		expect.Contains(t, record.Tasks[0].Transcript[i].Result, told)
	}
	expect.Equal(t, "the code", p.git.Git("show", "fixes:m.py"),
		"# Signed by "+token+", well\r\ndef double(n):\r\n    return n * 2\r\n")
	shown, err := json.Marshal([]any{record, p.model.prompts})
	expect.NoError(t, err)
	fakekey.ExpectNoTrace(t, "the record or a prompt", string(shown), token)
}

func TestAReportsMaskedPathLeadsToItsFile(t *testing.T) {
	t.Parallel()
	path, work := "keys/"+fakekey.Token(1)+".py", gitrepo.New(t)
	work.Write(path, "start()\nboom()\n")
	head := work.Commit("Start")
	repo, err := git.Open(t.Context(), work.Dir)
	expect.NoError(t, err)
	defer repo.Close()
	var report bytes.Buffer
	expect.NoError(t, render.JSON(&report, models.Report{
		Schema: 1, Kind: "report", Findings: []models.Finding{{Path: path, Code: "boom()", StartLine: 2}},
	}))
	comments, err := fix.FromReport(t.Context(), &report, repo.Tree(head))
	expect.NoError(t, err)
	expect.Equal(t, "its place", []any{comments[0].Path, comments[0].Line}, []any{path, 2})
}
