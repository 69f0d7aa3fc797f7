package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/forgebed"
	"sotto/models"
)

// steps returns n lines that differ.
func steps(n int) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf("step(%d)", i)
	}
	return lines
}

// coverageOf lists each file's path with its coverage and reason, then each finding's place.
func coverageOf(r models.Report) string {
	var parts []string
	for _, f := range r.Files {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %s %s", f.Path, f.Coverage, f.Reason)))
	}
	for _, f := range r.Findings {
		parts = append(parts, fmt.Sprintf("%s:%d", f.Path, f.StartLine))
	}
	return strings.Join(parts, ", ")
}

func expectCoverage(t *testing.T, run *process, want string) {
	t.Helper()
	if got := coverageOf(printed[models.Report](run)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFaultyAnswerNeverPassesForAReview(t *testing.T) {
	const none = `{"findings":[]}`
	for name, fault := range map[string]fakemodel.Reply{
		"reasoning alone":  {Thinking: "It looks fine."},
		"cut-off answer":   {Text: none + "\n", DoneReason: "length"},
		"cut-off prompt":   {Text: none, PromptTokens: 1},
		"unfinished reply": {Text: none, Unfinished: true},
	} {
		t.Run(name, func(t *testing.T) {
			model := fakemodel.New(t, func(call fakemodel.Call) fakemodel.Reply {
				if strings.Contains(call.Prompt, "step(") {
					return fault
				}
				return fakemodel.Reply{Text: answerMarks(call)}
			})
			sh := newQuickShell(t, model.URL)
			patch := sh.write("change.diff", newFile("a.py", steps(400)...)+newFile("b.py", `boom("major")`))
			expectCoverage(t, sh.run(3, "review", patch, "--format", "json"), "a.py failed model_error, b.py reviewed, b.py:1")
		})
	}
}

func TestAChunkWhoseAnswerIsCutOffIsAskedInHalves(t *testing.T) {
	model := fakemodel.New(t, func(call fakemodel.Call) fakemodel.Reply {
		if strings.Contains(call.Prompt, "step(0)") && strings.Contains(call.Prompt, "step(59)") {
			return fakemodel.Reply{Text: `{"findings":[{"quote":"st`, DoneReason: "length"}
		}
		return fakemodel.Reply{Text: answerMarks(call)}
	})
	sh := newQuickShell(t, model.URL)
	patch := sh.write("change.diff", newFile("a.py", append(steps(60), `boom("major")`)...))
	expectCoverage(t, sh.run(0, "review", patch, "--format", "json"), "a.py reviewed, a.py:61")
}

func TestReasoningAndFencesAreNotReported(t *testing.T) {
	model := fakemodel.New(t, func(call fakemodel.Call) fakemodel.Reply {
		return fakemodel.Reply{Text: "<think>Musing.</think>\n```json\n" + answerMarks(call) + "\n```"}
	})
	sh := newQuickShell(t, model.URL)
	run := sh.run(0, "review", sh.write("change.diff", newFile("a.py", `boom("major")`)), "--format", "json")
	expectCoverage(t, run, "a.py reviewed, a.py:1")
	if strings.Contains(run.stdout.String(), "Musing") {
		t.Errorf("the reasoning was printed:\n%s", &run.stdout)
	}
}

func TestATimeoutKeepsWhatFinished(t *testing.T) {
	sh := newQuickShell(t, newMarkedModel(t).URL)
	// A small change would be read again whole.
	bug := newFile("b.py", append([]string{`boom("major")`}, steps(400)...)...)
	// Its answers then come from the cache, so a slow machine cannot time them out.
	sh.run(0, "review", sh.write("first.diff", bug))
	patch := sh.write("second.diff", bug+newFile("c.py", "hang()"))
	run := sh.with("SOTTO_MODEL_TIMEOUT=1s").run(3, "review", patch, "--format", "json")
	expectCoverage(t, run.says("model_timeout"), "b.py reviewed, c.py failed model_error, b.py:1")
}

func TestAnArchiveAndAFileThatIsNotUTF8StopNoOtherFile(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	pr := bed.OpenPullRequest(nil, files{
		"a.zip": "PK\x03\x04\x00\x00\xff", "b.py": "caf\xe9()\nboom(\"critical\")\n", "c.py": cartAfter,
	})
	expectCoverage(t, newQuickShell(t, newMarkedModel(t).URL, bed.Env()...).run(3, "review", pr.URL, "--format", "json"),
		"a.zip skipped binary, b.py partial encoding, c.py reviewed, b.py:2, c.py:3")
}
