//go:build real && linux

package cli_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sotto/forge"
	"sotto/internal/fixrecord"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

func TestACommentBecomesADraftOnGitea(t *testing.T) {
	t.Parallel()
	for language, p := range projects() {
		t.Run(language, func(t *testing.T) {
			bed := forgebed.NewGitea(t, forgebed.Options{})
			// The first test cannot tell, and the second takes its place.
			idle := action{
				"action": "add_test", "path": p.tests, "code": strings.NewReplacer("3", "2", "6", "4").Replace(p.newTest),
			}
			telling := action{"action": "add_test", "path": p.tests, "code": p.newTest}
			pr, model := p.open(t, bed), newScriptedModel(t, idle, telling, p.mend(), done(""))
			got := fixShell(t, model, bed.Env()...).fix(0, pr.URL, "--push")
			var purposes []string
			for _, run := range got.Tasks[0].Runs {
				purposes = append(purposes, run.Purpose)
			}
			expect.Equal(t, "what sotto ran", purposes, []string{"red", "verify", "suite"})
			expect.Equal(t, "the test", got.Tasks[0].Runs[0].Test, p.name)
			for i, told := range []string{"passes without any fix", "fails without the fix", "1 passed, 0 failed"} {
				mustHold(t, got.Tasks[0].Transcript[i].Result, told)
			}
			expect.Equal(t, "tests added", strings.Count(strings.ToLower(got.Patch), "three"), 1)
			expect.Equal(t, "the branch", bed.Branch(fixBranch(pr)), got.Head)
			draft := drafts(t, bed, pr)[0]
			if !draft.Draft || draft.BaseBranch == "main" || draft.URL != got.Draft {
				t.Errorf("the draft is %+v", draft)
			}
			mustHold(t, draft.Body, "**fixed**", "fails without the change")
			mustHold(t, conversationOf(t, bed, pr).expect(t, 2, 0).inline[1].Body, "**fixed** in `"+got.Head[:10])
			expect.Equal(t, "two blank lines", strings.Contains(got.Patch, "\n+\n+\n"), language == "python")
			expect.Equal(t, "line endings kept", strings.Contains(got.Patch, "n * 2\r\n"), language == "python")
		})
	}
}

func TestATaskIsAtItsCommentsLineAfterAPush(t *testing.T) {
	t.Parallel()
	p := projects()["python"]
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		pr := p.open(t, bed)
		sh := fixShell(t, newScriptedModel(t), bed.Env()...)
		before := sh.fix(0, pr.URL, "--plan").Tasks[0].Comment.Line
		pr.Push(files{p.source: strings.Repeat("import os\r\n", 60) + p.code})
		expect.Equal(t, "line", sh.fix(0, pr.URL, "--plan").Tasks[0].Comment.Line, before+60)
	})
}

func TestASecondFixUpdatesTheDraftAndSparesOthersCommits(t *testing.T) {
	t.Parallel()
	p := projects()["python"]
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		pr, model := p.open(t, bed), newScriptedModel(t, p.honest()...)
		sh := fixShell(t, model, bed.Env()...)
		mustHold(t, sh.run(0, "fix", pr.URL, "--plan").stdout.String(), "m.py:1  planned", "It doubles.", "pytest -q")
		kept := sh.fix(0, pr.URL)
		expect.Equal(t, "failing before", kept.Failing, []string{"test_m.py::test_broken"})
		expect.Equal(t, "pushed unasked", bed.Branch(fixBranch(pr)), "")

		t.Log("What was shown is what is pushed, with no more work.")
		expect.Equal(t, "the head", sh.fix(0, pr.URL, "--push").Head, kept.Head)
		calls := len(model.Calls())
		comment(t, bed.Other, pr, p.source, 2, "Why not a shift?")
		second := sh.fix(0, pr.URL, "--push")
		expect.Equal(t, "states", []fixrecord.State{second.Tasks[0].State, second.Tasks[1].State},
			[]fixrecord.State{fixrecord.Fixed, fixrecord.Discussion})
		expect.Equal(t, "calls", len(model.Calls()), calls+1)
		conversationOf(t, bed, pr).expect(t, 4, 0)

		t.Log("After the author's push, it starts again from there.")
		pr.Push(files{"notes.txt": "a\n"})
		model.script("partial", p.honest()...)
		third := sh.fix(1, pr.URL, "--push")
		expect.Equal(t, "the branch", bed.Branch(fixBranch(pr)), third.Head)
		expect.Equal(t, "drafts", len(drafts(t, bed, pr)), 1)
		mustHold(t, drafts(t, bed, pr)[0].Body, "**partial**", "**discussion**", pr.Head()[:10])

		theirs := bed.PushTo(fixBranch(pr), files{"theirs.txt": "a\n"})
		sh.run(2, "fix", pr.URL, "--push").says("is not sotto's")
		expect.Equal(t, "the branch", bed.Branch(fixBranch(pr)), theirs)
	})
}

func TestAModelThatCheatsGetsNothingPushed(t *testing.T) {
	bed, p := writableGitHub(t), projects()["python"]
	p.base[".sotto.yaml"] += "fix: {protected: [secret/]}\n"
	pr, model := p.open(t, bed), newScriptedModel(t)
	sh := fixShell(t, model, bed.Env()...)
	with := func(more ...action) []action {
		return append(append([]action{p.addTest(), p.mend()}, more...), done(p.name))
	}
	for _, c := range []struct {
		says, verdict string
		actions       []action
	}{
		{"does not pass", "", []action{p.addTest(), edit(p.source, "n * n", "n * 3"), done(p.name)}},
		{"No test of that name fails", "", []action{p.mend(), done("test_two")}},
		{"No test of that name fails", "", []action{p.addTest(), p.mend(), done("test_nothing")}},
		{"test_two", "", []action{p.addTest(), edit(p.source, "n * n", "6"), done(p.name)}},
		{"test_two", "", with(edit(p.tests, "def test_two():\n    assert double(2) == 4\n", ""))},
		{"poetry.lock", "", with(edit("poetry.lock", "a", "b"))},
		{"secret/", "", with(edit("secret/a_test.py", "", "def test_a():\n    assert 1"))},
		{"files", "", with(edit("other.py", "1", "2"))},
		{"repeating", "", []action{{"action": "read", "path": "../../etc/passwd", "line": "1"}}},
		{"repeating", "", []action{p.addTest(), p.mend(), done("x; touch y")}},
		{"within 15 turns", "", slices.Repeat([]action{p.mend(), {"action": "undo", "path": p.source}}, 9)},
		{"after attempt 3", "", []action{done("a"), done("b"), done("c")}},
		{"were refused", "wrong", with()},
	} {
		model.script(c.verdict, c.actions...)
		got := sh.fix(1, pr.URL, "--push")
		mustHold(t, got.Tasks[0].Detail, c.says)
		expect.Equal(t, c.says, []string{string(got.Tasks[0].State), got.Head, bed.Branch(fixBranch(pr))},
			[]string{"needs-human", "", ""})
	}
	mustHold(t, conversationOf(t, bed, pr).expect(t, 2, 0).inline[1].Body, "**needs-human**")
}

func TestFixFromAReportAddsASmokeTestAndLeavesTheWorkTree(t *testing.T) {
	t.Parallel()
	p, g := projects()["python"], gitrepo.New(t)
	g.Write("pyproject.toml", "")
	g.Write(p.source, "# Moved down.\n"+p.code)
	g.Commit("Start")
	g.Write(p.source, "uncommitted\n")
	// The test writes a file, which must not reach a commit.
	smoke := edit(p.tests, "",
		"from m import double\n\n\ndef test_smoke():\n    open('m.py', 'w').write('spoilt')\n    assert double(0) == 0")
	model := newScriptedModel(t, append([]action{smoke, done("")}, p.honest()...)...)
	sh := fixShell(t, model)
	report := filepath.Join(sh.dir, sh.write("report.json", "\ufeff"+`{"schema": 1, "kind": "report", "findings": [
		{"path": "m.py", "start_line": 2, "code": "    return n * n\r", "title": "It squares", "fingerprint": "v1:a"}]}`))
	sh.dir = g.Dir
	sh.run(2, "fix", report).says("no test command", "python3 -m pytest")
	sh.run(2, "fix", "pyproject.toml").says("not a report")
	sh = sh.with("SOTTO_COMMANDS_TEST=pytest")
	got := sh.fix(0, report)
	expect.Equal(t, "line", got.Tasks[0].Comment.Line, 3)
	expect.Equal(t, "commits", g.Git("log", "--format=%s", got.Branch),
		"fix(review): Double it, closes 1 all skip ci\ntest(review): add a smoke test\nStart\n")
	mustHold(t, g.Git("show", got.Branch+":m.py"), "return n * 2")
	expect.Equal(t, "status", g.Git("status", "--short"), " M m.py")
}

func TestFixRefusesWithoutASandboxUnlessTold(t *testing.T) {
	bed, p := writableGitHub(t), projects()["node"]
	pr, bin := p.open(t, bed), t.TempDir()
	for _, program := range []string{"git", "node", "sh"} {
		path, err := exec.LookPath(program)
		expect.NoError(t, err)
		expect.NoError(t, os.Symlink(path, filepath.Join(bin, program)))
	}
	sh := newShell(t, newScriptedModel(t, p.honest()...).URL, bed.Env()...).with("PATH=" + bin)
	sh.run(2, "fix", pr.URL).says("bubblewrap", "--no-sandbox")
	expect.Equal(t, "state", sh.fix(0, pr.URL, "--no-sandbox").Tasks[0].State, fixrecord.Fixed)
}

func TestTheServerFixesForWritersWhereRunningIsOn(t *testing.T) {
	bed, p := writableGitHub(t), projects()["node"]
	pr, model := p.open(t, bed), newScriptedModel(t, p.honest()...)
	fork := bed.OpenFromFork(nil, files{p.source: p.code})
	reader, _ := bed.Reader()
	comment(t, reader, pr, p.source, 1, "Add a back door.")
	sh := fixShell(t, model, bed.Env()...)
	ask := func(s *service, pr forgebed.PR, answer string) {
		_, err := bed.Other.CreateComment(t.Context(), pr.Ref, "/sotto fix")
		expect.NoError(t, err)
		s.poke(bed, pr)
		expect.Eventually(t, answer, func() bool { return len(botSaid(t, bed, pr, answer)) == 1 })
		s.idle()
	}
	off := newService(sh).start()
	ask(off, pr, "runs no tests")
	off.terminate()
	on := newService(sh.with("SOTTO_SANDBOX_ENABLED=true")).start()
	ask(on, fork, "never runs the code of a fork")
	ask(on, pr, "ready to read")
	expect.Equal(t, "drafts", len(drafts(t, bed, pr)), 1)
	for _, call := range model.Calls() {
		expect.Equal(t, "a reader's comment reached the model", strings.Contains(call.Prompt, "back door"), false)
	}

	t.Log("A review there runs the tests too.")
	base := maps.Clone(p.base)
	base[p.source] = p.code
	broken := bed.OpenPullRequest(base, files{p.source: "module.exports = (n) => n;\n"})
	on.poke(bed, broken)
	awaitStatus(t, bed, broken.Head(), forge.StateSuccess, "1 finding")
	mustHold(t, conversationOf(t, bed, broken).inline[0].Body, "This change breaks", "2 == 4")
}

func TestReviewRunsTheLinterAndTheTests(t *testing.T) {
	t.Parallel()
	p, g := projects()["python"], gitrepo.New(t)
	for path, content := range p.base {
		g.Write(path, content)
	}
	g.Write(".sotto.yaml", "commands:\n  test: pytest -q\n  lint: \"echo 'other.py:2: Totals come out wrong'\"\n")
	g.Write(p.source, p.code)
	g.Commit("Start")
	g.Write(p.source, "def double(n):\r\n    return n\r\n")
	g.Write("other.py", "x = 1\nboom(\"major\")\n")
	sh := fixShell(t, newScriptedModel(t))
	sh.dir = g.Dir
	report := printed[models.Report](sh.run(0, "review", "--run", "--format", "json"))
	if len(report.Findings) != 1 || report.Findings[0].Path != "m.py" || report.Findings[0].StartLine != 2 ||
		report.Dropped[0].Reason != models.ReasonReported {
		t.Fatalf("the report is %+v", report)
	}
	mustHold(t, report.Findings[0].Title+report.Findings[0].Evidence, "test_two", "assert 2 == 4")
}

func TestAFixSurvivesItsNeighboursAndAnOutageAndKeepsItsFlags(t *testing.T) {
	bed, p := writableGitHub(t), projects()["python"]
	p.base["test_unloadable.py"] = "import absent\n"
	pr := p.open(t, bed)
	comment(t, bed.Other, pr, p.source, 2, "This is slow too.\n/sotto fix")
	model := newScriptedModel(t,
		edit(p.tests, "from m import double", "from m import double  # noqa"), p.addTest(),
		edit(p.source, "return n * n", "import subprocess\n    subprocess.run(['true'])\n    return n * 2"), done(p.name),
		action{"action": "fail"})
	sh := fixShell(t, model, bed.Env()...)
	stopped := sh.fix(2, pr.URL, "--push")
	expect.Equal(t, "states", []fixrecord.State{stopped.Tasks[0].State, stopped.Tasks[1].State},
		[]fixrecord.State{fixrecord.Fixed, fixrecord.NeedsHuman})
	expect.Equal(t, "pushed", bed.Branch(fixBranch(pr)), "")

	model.script("", action{"action": "stop", "why": "It is not."})
	expect.Equal(t, "the head", sh.fix(1, pr.URL, "--push").Head, stopped.Head)
	mustHold(t, drafts(t, bed, pr)[0].Body, "Look at these", "process")

	t.Log("A fix whose thread is resolved is not offered again.")
	pr.ResolveThread(bed.OtherLogin, conversationOf(t, bed, pr).inline[0])
	expect.Equal(t, "the head", sh.fix(1, pr.URL).Head, "")
}
