//go:build unix

package fix_test

import (
	"slices"
	"strings"
	"testing"

	"sotto/internal/agent"
	"sotto/internal/fix"
	"sotto/internal/fixrecord"
	"sotto/internal/render"
	"sotto/internal/testbed/expect"
)

func TestATestThatFailsFirstLeadsToACommit(t *testing.T) {
	p := newProject(t, files{"test_m.py": testTwo + testBroken})
	p.git.Write("m.py", "uncommitted\n")
	passesAnyway := strings.NewReplacer("3", "2", "6", "4").Replace(testThree)
	record := p.run(addTest("pass\n"), addTest(passesAnyway), addTest(testThree), fixCode(), done("garbled"))

	expectStates(t, record, fixrecord.Fixed)
	task := record.Tasks[0]
	for i, told := range []string{
		"No new test ran", "passes without any fix", "fails without the fix", "1 passed, 0 failed", "The checks passed",
	} {
		expectText(t, task.Transcript[i].Result, told)
	}
	expect.Equal(t, "what sotto ran", purposes(task), []string{"red test_three", "verify test_three", "suite"})
	expect.Equal(t, "failing before", record.Failing, []string{"test_m.py::test_broken"})
	expect.Equal(t, "the branch", []string{p.branch(), task.Commit}, []string{record.Head, record.Head})
	expect.Equal(t, "the message", p.git.Git("log", "--format=%B", p.Base+"..fixes"),
		"fix(review): Double it, closes 1 all skip ci\n\nSotto-Base: "+p.Base+"\nSotto-Comment: 1\nSotto-State: fixed\n\n")
	expect.Equal(t, "the code", p.git.Git("show", "fixes:m.py"), "def double(n):\r\n    return n * 2\r\n")
	expect.Equal(t, "the tests", p.git.Git("show", "fixes:test_m.py"), testTwo+testBroken+"\n\n"+testThree)
	expect.Equal(t, "the work tree", p.git.Git("status", "--short"), " M m.py")

	var out strings.Builder
	expect.NoError(t, fix.WriteText(&out, record, render.Options{Color: true}))
	expectText(t, out.String(), "\x1b[32m+    return n * 2\x1b[0m\n", "\x1b[32mfixed",
		"test_three fails without the change and passes with it. 2 tests passed in all",
		"Failing before the fixes: test_m.py::test_broken")
}

func TestTheModelIsToldWhatToDoNext(t *testing.T) {
	p := newProject(t, nil)
	p.Settings.Commands.Lint = "echo untidy; exit 3"
	record := p.run(
		agent.Action{"action": "add_test", "path": "m.py", "code": testThree},
		agent.Action{"action": "run", "command": "lint"},
		agent.Action{"action": "run", "command": "test", "test": "--collect-only"},
		addTest(testThree), done("test_three"),
		edit("m.py", "absent", "x"), edit("m.py", "n * n", "n * 3"),
		agent.Action{"action": "run", "command": "test"},
		edit("m.py", "n * 3", "n * 2"), done(""),
	)
	expectStates(t, record, fixrecord.Fixed)
	for i, want := range [][2]string{
		{"Next: use add_test", "Nothing was changed: that is not the name of a test file."},
		{"Next: use add_test", "Exit code 3.\nuntidy"},
		{"Next: use add_test", "That is not a test's name"},
		{"Next: use add_test", "The test fails without the fix"},
		{"Next: use edit to mend", "now mend the code"},
		{"Next: use edit to mend", "Nothing was changed: old is not in that file"},
		{"Next: use edit to mend", "Edited.\nExit code 1: 0 passed, 1 failed."},
		{"Next: use edit to mend", "0 passed, 2 failed"},
		{"Next: use edit to mend", "Edited.\nExit code 0: 1 passed, 0 failed."},
		{`The test "test_three" now passes`, "The checks passed."},
	} {
		turnPrompts := slices.DeleteFunc(slices.Clone(p.model.prompts), func(prompt string) bool {
			return !strings.HasSuffix(prompt, " left):")
		})
		expectText(t, turnPrompts[i], want[0])
		expectText(t, record.Tasks[0].Transcript[i].Result, want[1])
	}
}

func TestATestMayFollowItsFix(t *testing.T) {
	p := newProject(t, nil)
	record := p.run(fixCode(), addTest("import absent\n"), addTest(testThree), done(""))
	expectStates(t, record, fixrecord.Fixed)
	expectText(t, record.Tasks[0].Transcript[1].Result, "The file no longer loads")
	expectText(t, record.Tasks[0].Transcript[2].Result, "fails without the fix", "With your change: Exit code 0")
}

func TestAChangeThatNoTestShowsIsPartial(t *testing.T) {
	p := newProject(t, nil)
	p.Comments[0].Text = "Rename it."
	record := p.run(edit("m.py", "def double(n):", "def double(n):  # twice"), done(""))
	expectStates(t, record, fixrecord.Partial)
	expect.Equal(t, "what sotto ran", purposes(record.Tasks[0]), []string{"verify"})
	expect.Equal(t, "the summary", record.Tasks[0].TestSummary(), "1 test passed in all, with no new failure.")
	for _, r := range []fixrecord.Record{record, p.run()} { // A later run reads the reason from the commit.
		expectText(t, r.Tasks[0].Outcome(), "No test fails without this change")
	}

	t.Log("A new test counts only if it fails without the change.")
	p.Fresh = true
	passesAnyway := edit("test_m.py", "", "def test_zero():\n    assert double(0) == 0\n")
	expectStates(t, p.run(passesAnyway, fixCode(), done("test_zero")), fixrecord.Partial)
	expectStates(t, p.run(edit("test_m.py", "", testThree), fixCode(), done(p.Settings.Commands.Test)), fixrecord.Fixed)
}

func TestAFailedTaskIsRolledBack(t *testing.T) {
	t.Parallel()
	newTest := edit("test_m.py", "", testThree)
	fixAnd := func(extra agent.Action) []agent.Action {
		return []agent.Action{newTest, fixCode(), extra, done("test_three")}
	}
	fixTo := func(formula string) []agent.Action {
		return []agent.Action{newTest, edit("m.py", "n * n", formula), done("test_three")}
	}
	runOneTest := edit("runtests.sh", `[ "${only:-$test}"`, `[ "${only:-test_three}"`)
	failTheSuite := edit("runtests.sh", "exit $status", `[ "$only" ] && exit $status; exit 9`)
	undo := agent.Action{"action": "undo", "path": "m.py"}
	type actions = []agent.Action
	for name, c := range map[string]struct {
		detail  string
		actions actions
	}{
		"a wrong fix":        {"does not pass", fixTo("n * 3")},
		"a test that passed": {"No test of that name fails", actions{fixCode(), done("test_two")}},
		"an unknown test":    {"No test of that name fails", actions{newTest, fixCode(), done("test_none")}},
		"a broken test":      {"now does: test_m.py::test_two", fixTo("6")},
		"a lost test":        {"no longer runs: test_m.py::test_two", fixAnd(runOneTest)},
		"a failing runner":   {"no longer ends well", fixAnd(failTheSuite)},
		"a deleted test":     {`no longer has the test "test_two"`, fixAnd(edit("test_m.py", testTwo, ""))},
		"a lockfile":         {"poetry.lock is a lockfile", fixAnd(edit("poetry.lock", "a", "b"))},
		"a protected path":   {"secret/a.py is on the list", fixAnd(edit("secret/a.py", "", "x = 1"))},
		"a large change":     {"need a reason", fixAnd(edit("m.py", "", strings.Repeat("# more\n", 500)))},
		"a bad test name":    {"repeating", actions{newTest, fixCode(), done("x; touch y")}},
		"no test name":       {"repeating", actions{newTest, fixCode(), done("")}},
		"a path outside":     {"repeating", actions{{"action": "read", "path": "../outside", "line": "1"}}},
		"too many turns":     {"within 15 turns", slices.Repeat(actions{fixCode(), undo}, 9)},
		"too many attempts":  {"after attempt 3. Nothing has been changed.", actions{done("a"), done("b"), done("c")}},
		"giving up":          {"gave up: It is right.", actions{fixCode(), {"action": "stop", "why": "It is right."}}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, nil)
			p.Repository.Fix.Protected = []string{"secret/"}
			p.Settings.Fix.FilePercent = 200
			record := p.run(c.actions...)
			expectStates(t, record, fixrecord.NeedsHuman)
			expectText(t, record.Tasks[0].Detail, c.detail)
			expect.Equal(t, "what is kept", record.Head+record.Patch+record.Tasks[0].Commit+p.branch(), "")
		})
	}
}

func TestTheNextTaskStartsWithoutTheEditsOfAFailedOne(t *testing.T) {
	p := newProject(t, nil)
	p.Settings.Fix.Attempts = 1
	p.Comments = append(p.Comments, commentOn("2", "It is not twice."))
	strays := []agent.Action{edit("other.py", "1", "2"), edit("m.py", "n * n", "n + n"), done("test_two")}
	record := p.run(append(strays, honestFix()...)...)
	expectStates(t, record, fixrecord.NeedsHuman, fixrecord.Fixed)
	expectText(t, record.Tasks[0].Detail, "after attempt 1", "more files than its tasks allow")
	expect.Equal(t, "changed files", p.git.Git("diff", "--name-only", p.Base, "fixes"), "m.py\ntest_m.py\n")
}

func TestALargeChangeWithAReasonIsFlagged(t *testing.T) {
	p := newProject(t, nil)
	p.Settings.Fix.FileLines = 4
	explained := done("")
	explained["reason"] = "It needs a helper"
	record := p.run(addTest(testThree), fixCode(), edit("m.py", "", "a()\nb()\nsubprocess.run(x)"), explained)
	expectStates(t, record, fixrecord.Fixed)
	expect.Equal(t, "flags", record.Flags[:2], []string{
		"m.py has 5 changed lines, for this reason: It needs a helper.",
		"m.py adds a call that starts a process on line 5.",
	})
}

func TestTheSecondOpinionSettlesTheState(t *testing.T) {
	p := newProject(t, nil)
	for _, verdict := range []string{"wrong", "no verdict"} {
		p.model.verdict = verdict
		record := p.run(honestFix()...)
		expectStates(t, record, fixrecord.NeedsHuman)
		expectText(t, fix.Summary(record, 0), "were refused, so none was kept", "**Refused**", "A second look")
		expectText(t, record.Patch, "n * 2")
		expect.Equal(t, "what is kept", record.Head+record.Tasks[0].Commit+p.branch(), "")
	}
	p.model.verdict = "partial"
	record := p.run(honestFix()...)
	expectStates(t, record, fixrecord.Partial)
	expect.Equal(t, "the detail", record.Tasks[0].Detail, "So it seems.")
	expectStates(t, p.run(), fixrecord.Partial) // A later run reads the state from the commit.
}

func TestAProjectWithoutTestsGetsASmokeTestFirst(t *testing.T) {
	p := newProject(t, files{"test_m.py": ""})
	p.Settings.Fix.Attempts = 1
	smoke := func(want string) agent.Action {
		return edit("test_m.py", "", "def test_smoke():\n    assert double(0) == "+want)
	}
	for detail, first := range map[string]agent.Action{
		"Only a test file may be added": fixCode(), "The smoke test does not pass": smoke("1"),
	} {
		record := p.run(first, done(""))
		expectStates(t, record, fixrecord.NeedsHuman)
		expectText(t, record.Tasks[0].Detail, "no smoke test could be added", detail)
	}
	expectStates(t, p.run(append([]agent.Action{smoke("0"), done("")}, honestFix()...)...), fixrecord.Fixed)
	expect.Equal(t, "commits", p.git.Git("log", "--format=%s", "fixes"),
		"fix(review): Double it, closes 1 all skip ci\ntest(review): add a smoke test\nStart\n")
}

func TestATestCommandThatDoesNotWorkStopsTheRun(t *testing.T) {
	p := newProject(t, nil)
	for command, output := range map[string]string{"exit 127": "Exit code 127", "echo no config; exit 2": "no config"} {
		p.Settings.Commands.Test = command
		p.refuses("before any change", output)
	}
}
