//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
	"sotto/internal/testbed/gitrepo"
	"sotto/models"
)

func TestASignalPrintsWhatFinished(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		model := newMarkedModel(t)
		sh := newShell(t, model.URL)
		run := sh.command("review", "-", sh.apart("a.py"), "--format", "json", "--fail-on", "major")
		run.Stdin = strings.NewReader(newFile("a.py", `boom("major")`) + newFile("b.py", "hang()") +
			newFile("c.py", "fine()"))
		run.start()
		<-model.hung
		expect.NoError(t, run.Process.Signal(signal))

		report := printed[models.Report](run.wait(1))
		if report.Complete || len(report.Findings) != 1 || report.Findings[0].Path != "a.py" {
			t.Errorf("%v: got %+v", signal, report)
		}
		for i, want := range []models.Reason{"", models.ReasonInterrupted, models.ReasonInterrupted} {
			if report.Files[i].Reason != want {
				t.Errorf("%v: got %+v, want the reason %q", signal, report.Files[i], want)
			}
		}
	}
}

func TestAnInterruptedReviewIsNotPosted(t *testing.T) {
	t.Parallel()
	bed, model := forgebed.NewGitHub(t, forgebed.Options{}), newMarkedModel(t)
	pr := bed.OpenPullRequest(nil, map[string]string{"a.py": `boom("major")`, "b.py": "hang()"})
	sh := newShell(t, model.URL, bed.Env()...)
	run := sh.command("review", pr.URL, "--post", sh.apart("b.py")).start()
	<-model.hung
	expect.NoError(t, run.Process.Signal(os.Interrupt))
	expect.Contains(t, run.wait(3).says("interrupted").stdout.String(), "a.py:1", "Verdict: incomplete")
	conversationOf(t, bed, pr).expect(t, 0, 0)
}

func TestInterruptWhileWaitingForInput(t *testing.T) {
	t.Parallel()
	run := newShell(t, newMarkedModel(t).URL).command("review", "-")
	input, err := run.StdinPipe()
	expect.NoError(t, err)
	run.start()
	// More than a pipe holds, so the program has begun to read when this returns.
	_, err = input.Write([]byte(strings.Repeat("\n", 1<<20)))
	expect.NoError(t, err)
	expect.NoError(t, run.Process.Signal(os.Interrupt))
	run.wait(3).says("interrupted")
}

func TestAClosedPipeLeavesNoTemporaryFiles(t *testing.T) {
	t.Parallel()
	repo, sh := gitrepo.New(t), newShell(t, newMarkedModel(t).URL)
	repo.Commit("Start")
	repo.Write("a.py", "fine()\n")
	for _, flag := range []string{"--plan", "--no-cache"} {
		reader, writer, err := os.Pipe()
		expect.NoError(t, err)
		expect.NoError(t, reader.Close())
		run := sh.command("review", flag)
		run.Dir, run.Stdout = repo.Dir, writer
		run.start().wait(-1)
		expect.NoError(t, writer.Close())
		if left, _ := filepath.Glob(filepath.Join(sh.dir, "sotto-*")); len(left) > 0 {
			t.Errorf("%s left %s", flag, left)
		}
	}
}
