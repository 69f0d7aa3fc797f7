package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sotto/internal/eval"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

// labelled returns a case that adds a line. It is buggy unless the line is fine().
func labelled(id int, line string) eval.Case {
	c := eval.Case{
		ID: fmt.Sprint(id), Title: "Add a step", Diff: newFile("a.py", fmt.Sprintf("step(%d)", id), line),
		Expected: []eval.Defect{},
	}
	if line != "fine()" {
		c.Expected = []eval.Defect{{Path: "a.py", StartLine: baselineLine, Note: "The answer"}}
	}
	return c
}

// alternating returns n cases, of which the even ones are buggy.
func alternating(n int) (cases []eval.Case) {
	for i := range n {
		cases = append(cases, labelled(i, []string{`boom("major")`, "fine()"}[i%2]))
	}
	return cases
}

// evaluate runs sotto eval on cases, and returns its runs.
func (s shell) evaluate(code int, cases []eval.Case, args ...string) []eval.Run {
	s.tb.Helper()
	var b strings.Builder
	expect.NoError(s.tb, eval.Write(&b, cases))
	args = slices.Concat([]string{
		"eval", s.write("cases.jsonl", b.String()), "--format", "json", "--grader", "none",
	}, args)
	return printed[eval.Report](s.run(code, args...)).Runs
}

func allPrompts(calls []fakemodel.Call) string {
	var b strings.Builder
	for _, call := range calls {
		b.WriteString(call.System + call.Prompt)
	}
	return b.String()
}

func TestEvalResumesToTheFiguresOfAnUnbrokenRun(t *testing.T) {
	model, cases := newMarkedModel(t), alternating(4)
	cases[0].Diff = newFile("a.py", "step(0)", `boom("major")`) + newFile("b.py", "flaky()")
	sh := newQuickShell(t, model.URL)
	broken := sh.evaluate(3, cases, "--model", "good")[0]
	if f := broken.Overall; f.Failed != 1 || f.Found != 1 || f.Defects != 2 || broken.Lost["failed"] != 1 {
		t.Errorf("a case that failed in part is not a miss: %+v, lost at %v", f, broken.Lost)
	}

	model.mend()
	before := len(model.Calls())
	resumed := sh.evaluate(0, cases, "--model", "good")[0].Overall
	if asked := allPrompts(model.Calls()[before:]); !strings.Contains(asked, "flaky()") ||
		strings.Contains(asked, "step(1)") {
		t.Errorf("it resumed with:\n%s", asked)
	}
	fresh := sh.evaluate(0, cases, "--model", "good", "--no-cache")[0].Overall
	if resumed.Found != 2 || resumed.Tokens.Value == 0 || *resumed.Tokens != *fresh.Tokens {
		t.Errorf("resumed, it found %d in %+v tokens; unbroken, %d in %+v",
			resumed.Found, resumed.Tokens, fresh.Found, fresh.Tokens)
	}
}

func TestTheBaselineTakesTheModelAtItsWord(t *testing.T) {
	model := newMarkedModel(t)
	cases := []eval.Case{labelled(0, "fine()"), labelled(1, "fine()")}
	cases[0].Diff, cases[0].Expected = newFile("a.py", `boom("major")`, "rest()"),
		[]eval.Defect{{Path: "a.py", StartLine: 1}}
	cases[1].Diff = newFile("a.py", "doubt()", `boom("major")`) + newFile("b.py", "rest()")
	var got []string
	runs := newQuickShell(t, model.URL).evaluate(0, cases, "--model", "good", "--baseline", "--with", "min_confidence=30")
	for _, run := range runs {
		got = append(got, fmt.Sprintf("%s: found %d, flagged %d", run.Name, run.Overall.Found, run.Overall.Flagged))
	}
	want := []string{
		"good: found 1, flagged 0", "good min_confidence=30: found 1, flagged 1", "good baseline: found 0, flagged 1",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	if calls := runs[2].Results[1].Cost.Calls; calls != 1 {
		t.Errorf("the baseline took %d calls for two files", calls)
	}
}

func TestNoCaseIsScoredByACalibrationThatSawItsTwin(t *testing.T) {
	// The model finds these bugs alone, so they are all that there is to learn from.
	const findable = 10
	cases := alternating(2 * findable)
	for i := range 10 {
		cases = append(cases, labelled(100+i, "subtle()"))
	}
	sh := newQuickShell(t, newMarkedModel(t).URL)
	if run := sh.evaluate(0, cases, "--model", "good", "--calibrate")[0]; run.Overall.Found != findable ||
		run.Calibration != "cross-validated" {
		t.Errorf("apart, %d are found, with the calibration %s", run.Overall.Found, run.Calibration)
	}
	for i := range findable {
		cases[2*i].Pair = "all twins"
	}
	if found := sh.evaluate(0, cases, "--model", "good", "--calibrate")[0].Overall.Found; found != 0 {
		t.Errorf("as twins, %d are found", found)
	}
}

func TestReviewUsesTheCalibrationThatWasLastStored(t *testing.T) {
	data, cases := t.TempDir(), alternating(40)
	sh := newQuickShell(t, newMarkedModel(t).URL, "SOTTO_MODEL=noisy", "SOTTO_DATA_DIR="+data)
	review := []string{"review", sh.write("a.diff", cases[0].Diff), "--format", "json", "--min-confidence", "0"}
	wantConfidence := func(least, most int) {
		t.Helper()
		code := 0
		if least < 100 { // Once it is calibrated, the model is known to be too weak.
			code = 3
		}
		if got := printed[models.Report](sh.run(code, review...)).Findings[0].Confidence; got < least || got > most {
			t.Errorf("the confidence is %d, want %d to %d", got, least, most)
		}
	}
	remarks := func(code int, cases []eval.Case, args ...string) string {
		return strings.Join(sh.evaluate(code, cases, append(args, "--calibrate")...)[0].Remarks, "\n")
	}

	failing := slices.Clone(cases)
	for i := range 5 {
		failing[i] = labelled(i, "flaky()")
	}
	if got := remarks(3, failing); !strings.Contains(got, "not stored") || strings.Contains(got, "too weak") ||
		strings.Contains(got, "assumes") {
		t.Errorf("of a fit that it rejects, it says: %s", got)
	}
	wantConfidence(100, 100)

	// The model flags every change, so it is right as often as changes are buggy.
	expect.Contains(t, remarks(0, cases), "50%", "own share", "too weak")
	wantConfidence(45, 55)
	expect.Contains(t, remarks(0, cases, "--prevalence", "0.2"), "20%", "as told")
	wantConfidence(15, 25)
	if got := sh.evaluate(0, cases[:2])[0].Calibration; got != "stored" {
		t.Errorf("a later eval's calibration is %s", got)
	}

	files, err := filepath.Glob(filepath.Join(data, "calibration", "*"))
	if err != nil || len(files) != 1 {
		t.Fatal(files, err)
	}
	expect.NoError(t, os.WriteFile(files[0], []byte("{"), 0o600))
	sh.run(2, review...).says(files[0], "--calibrate")
	remarks(0, cases, "--severity", "blocker") // The model calls everything major.
	wantConfidence(45, 55)
}

func TestEvalLosesNoWorkToADiskThatTakesNothing(t *testing.T) {
	model, cases := newMarkedModel(t), alternating(20)
	sh := newQuickShell(t, model.URL, "SOTTO_MODEL=good")
	want := sh.evaluate(0, cases, "--calibrate")[0].Overall.Found
	needed := len(model.Calls())

	notAFolder := filepath.Join(sh.dir, sh.write("file", ""))
	run := sh.with("SOTTO_CACHE_DIR="+notAFolder, "SOTTO_DATA_DIR="+notAFolder).evaluate(3, cases, "--calibrate")[0]
	expect.Contains(t, strings.Join(run.Remarks, "\n"), "not stored")
	if calls := len(model.Calls()) - needed; calls != needed || run.Overall.Found != want {
		t.Errorf("it found %d in %d calls, want %d in %d", run.Overall.Found, calls, want, needed)
	}
}

func TestEvalLeavesNoPartOfTheCasesThatItCouldNotSave(t *testing.T) {
	t.Parallel()
	sh := newShell(t, newMarkedModel(t).URL)
	p := sh.command()
	p.Path, p.Args = "/bin/sh", []string{"sh", "-c", "ulimit -f 8 && exec sotto eval textbook --save all.jsonl"}
	p.start().wait(3).says("--save")
	if _, err := os.Stat(filepath.Join(sh.dir, "all.jsonl")); err == nil {
		t.Error("the file is still there")
	}
}

func TestEvalBlamesNobodyForAFailureOfGit(t *testing.T) {
	repo := gitrepo.New(t)
	repo.Write("a.py", "start()\n")
	repo.Commit("Start")
	sh := newQuickShell(t, newMarkedModel(t).URL)
	sh.run(2, "eval", "--from-history", repo.Dir).says("too little history")
	sh.with("TMPDIR="+filepath.Join(sh.dir, "absent")).
		run(3, "eval", "--from-history", repo.Dir).says("temporary repository")
}

func TestEvalFollowsTheRepositorysPolicy(t *testing.T) {
	repo := gitrepo.New(t)
	repo.Write(".sotto.yaml", "review: {severity: [blocker]}\n")
	repo.Commit("Start")
	sh := newQuickShell(t, newMarkedModel(t).URL)
	sh.dir = repo.Dir
	if lost := sh.evaluate(0, alternating(2), "--model", "good")[0].Lost; lost["severity"] != 1 {
		t.Errorf("defects were lost at %v", lost)
	}
}

func TestEvalGivesNoAnswerAway(t *testing.T) {
	repo := gitrepo.New(t)
	repo.Write("a.py", "start()\nboom(\"major\")\n")
	buggy := repo.Commit("The answer will be mended")
	repo.Write("a.py", "start()\ncalm()\n")
	fixed := repo.Commit("The answer was a boom")
	cases := []eval.Case{labelled(0, `boom("major")`), labelled(1, `boom("major")`)}
	cases[0].Diff, cases[0].GitDir, cases[0].Base, cases[0].Head = "", repo.Dir, fixed, buggy
	cases[1].Diff = "From " + buggy +
		" Mon Sep 17 00:00:00 2001\nSubject: [PATCH] The answer\n\nThe answer again.\n---\n" + cases[1].Diff

	model := newMarkedModel(t)
	run := newQuickShell(t, model.URL, "SOTTO_REVIEW_CONTEXT=history").evaluate(0, cases, "--model", "good")[0]
	asked := allPrompts(model.Calls())
	if expect.Contains(t, asked, "Add a step", "calm()"); run.Overall.Found != 2 || strings.Contains(asked, "The answer") {
		t.Errorf("it found %d, and asked:\n%s", run.Overall.Found, asked)
	}
}

func TestEvalSavesCasesAndOverwritesNothing(t *testing.T) {
	model := newMarkedModel(t)
	sh := newQuickShell(t, model.URL)
	sh.run(0, "eval", "textbook", "--limit", "3", "--save", "three.jsonl")
	sh.run(2, "eval", "textbook", "--save", "three.jsonl").says("exists")
	data, err := os.ReadFile(filepath.Join(sh.dir, "three.jsonl"))
	expect.NoError(t, err)
	if lines := slices.Collect(strings.Lines(string(data))); len(lines) != 3 || !json.Valid([]byte(lines[2])) {
		t.Errorf("it saved:\n%s", data)
	}
	sh.run(2, "eval", "textbook", "--calibrate", "--prevalence", "20").says("between 0 and 1")
	sh.run(2, "eval", "textbook", "--with", "judge=harsh").says("harsh")
	if calls := model.Calls(); len(calls) > 0 {
		t.Errorf("the model was asked %d times", len(calls))
	}
}
