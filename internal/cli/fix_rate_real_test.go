//go:build real && linux

package cli_test

import (
	"encoding/json"
	"maps"
	"os"
	"strings"
	"testing"

	"sotto/internal/fixrecord"
	"sotto/internal/run/sandbox"
	"sotto/internal/run/testrun"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
	"sotto/internal/testbed/gitrepo"
)

// A fixTask is a small project with a comment on it. The model never sees its oracle, a test of the real fix.
type fixTask struct {
	Name, Test, Source, Comment string
	Files, Oracle               files
}

// TestFixRate measures a model, and holds sotto to its promise whatever the model does.
func TestFixRate(t *testing.T) {
	model, address := os.Getenv("FIXRATE_MODEL"), os.Getenv("FIXRATE_URL")
	if model == "" || address == "" {
		t.Skip("set FIXRATE_MODEL and FIXRATE_URL to measure a model")
	}
	tasks, err := os.ReadFile("testdata/fixtasks.jsonl")
	expect.NoError(t, err)
	for line := range strings.Lines(string(tasks)) {
		var task fixTask
		expect.NoError(t, json.Unmarshal([]byte(line), &task))
		t.Run(task.Name, func(t *testing.T) {
			t.Parallel()
			expect.Equal(t, "the oracle passes before the fix", task.passes(t, "", task.Oracle), false)
			got := task.run(t, newShell(t, address, "SOTTO_MODEL="+model))
			right := false
			if got.Head != "" {
				expect.Equal(t, "what was committed passes its tests", task.passes(t, got.Patch, nil), true)
				right = task.passes(t, got.Patch, task.Oracle)
			}
			transcript, _ := json.Marshal(got.Tasks[0].Transcript)
			t.Logf("RESULT %s: %s, right: %t, test first: %t, turns: %d. %s\n%s",
				task.Name, got.Tasks[0].State, right, got.Tasks[0].Behaviour, len(got.Tasks[0].Transcript), got.Tasks[0].Detail,
				transcript)
		})
	}
}

func (task fixTask) run(t *testing.T, sh shell) fixrecord.Record {
	bed, base := forgebed.NewGitea(t, forgebed.Options{}), maps.Clone(task.Files)
	bed.GrantWrite()
	delete(base, task.Source)
	pr := bed.OpenPullRequest(base, files{task.Source: task.Files[task.Source]})
	comment(t, bed.Other, pr, task.Source, strings.Count(task.Files[task.Source], "\n"), task.Comment)
	run := sh.with(bed.Env()...).withGoCache(t).with("SOTTO_COMMANDS_TEST="+task.Test).command("fix", pr.URL, "--push",
		"--format", "json").start()
	if code := exitCodeOf(run.Wait()); code != 0 && code != 1 {
		t.Fatalf("exit code %d: %s", code, &run.stderr)
	}
	got := printed[fixrecord.Record](run)
	expect.Equal(t, "the branch", bed.Branch(fixBranch(pr)), got.Head)
	return got
}

// passes runs the tests afresh, with a patch and more files.
func (task fixTask) passes(t *testing.T, patch string, more files) bool {
	g := gitrepo.New(t)
	for _, set := range []files{task.Files, more, {"fix.patch": patch}} {
		for path, content := range set {
			g.Write(path, content)
		}
	}
	g.Git("apply", "--allow-empty", "fix.patch")
	cache, _ := goFolders(t)
	box, err := sandbox.New(t.Context(), sandbox.Options{
		Tree: g.Dir, Mounts: []string{cache}, Env: []string{"GOCACHE=" + cache, "CGO_ENABLED=0"},
	})
	expect.NoError(t, err)
	defer box.Close()
	outcome, err := testrun.Run(t.Context(), box, task.Test, testrun.Selection{})
	expect.NoError(t, err)
	return outcome.Exit == 0 && len(outcome.Passed) > 0
}
