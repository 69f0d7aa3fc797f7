package cli_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"sotto/internal/feedback/outcome"
	"sotto/internal/store"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakegithub"
	"sotto/internal/testbed/forgebed"
)

type printedStats struct {
	Complete bool
	Warnings []string
	outcome.Summary
}

func TestStatsForATeamWithNoServer(t *testing.T) {
	bed := writableGitHub(t)
	sh, url := newShell(t, newMarkedModel(t).URL, bed.Env()...), bed.URL+"/"+bed.FullName()
	job := sh.with("SOTTO_GITHUB_TOKEN="+bed.GitHub.JobToken(bed.FullName(), false), "SOTTO_BOT_LOGIN=github-actions[bot]")
	for _, name := range []string{"a.py", "b.py", "unreviewed.py"} {
		pr := bed.OpenPullRequest(files{"README": name}, files{name: "boom(\"major\")\n"})
		if name != "unreviewed.py" {
			job.run(0, "review", pr.URL, "--post")
		}
		pr.Push(files{name: "calm()\n"})
		pr.MergeAs(forgebed.MergeCommit)
	}
	expect.Contains(t, sh.run(0, "stats", url).stdout.String(),
		"no merged pull request", "like sotto's by github-actions[bot]")
	expect.Contains(t, job.run(0, "stats", url).stdout.String(), "2 merged", "2 of 2")
	expect.Contains(t, sh.run(0, "stats", url, "--bot-login", "github-actions[bot]", "--limit", "2").stdout.String(),
		"1 of 1", "only the latest 2")

	bed.GitHub.Inject(fakegithub.Fault{PathSuffix: "/pulls/2/comments", Status: http.StatusNotFound})
	got := printed[printedStats](job.run(3, "stats", url, "--format", "json"))
	expect.Equal(t, "complete, comments", []any{got.Complete, got.All.Comments}, []any{false, 1})
	expect.Contains(t, strings.Join(got.Warnings, "\n"), "#2 is left out")
	expect.Equal(t, "cases", strings.Count(sh.run(0, "stats", url, "--sample", "2").says("drew 2 of 3").stdout.String(),
		"\n"), 2)

	t.Log("A server that was told of none of these merges finds them.")
	s := newService(job.with("SOTTO_SWEEP_INTERVAL=1s", "SOTTO_REPOSITORIES="+bed.FullName())).start()
	expect.Eventually(t, "the records", func() bool { return strings.Count(s.log(), "recorded the merge") == 2 })
	db, err := store.Open(t.Context(), s.dir+"/data", "")
	expect.NoError(t, err)
	defer db.Close()
	pulls, err := outcome.Load(t.Context(), db, "github/"+bed.FullName(), time.Time{})
	expect.NoError(t, err)
	c := pulls[0].Comments[0]
	expect.Equal(t, "stored", []any{len(pulls), c.Finding.Title, c.Finding.Code, c.Threshold, c.Fate},
		[]any{2, "Totals come out wrong", `boom("major")`, 80, outcome.Changed})
}

func TestStatsRefusesBadUsage(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	bed.GrantWrite()
	sh, url := newQuickShell(t, newMarkedModel(t).URL, bed.Env()...), bed.URL+"/"+bed.FullName()
	for args, says := range map[string]string{
		"": "SOTTO_DATA_DIR", "--format xml": "--format", "--goal NaN": "--goal", "--goal 101": "--goal",
		"--since soon": "--since",
		"--sample 0":   "--sample", "--sample 3 --format json": "JSON Lines", "--repository app": "--repository",
		"--limit 5":           "REPO_URL",
		url + " --limit 1001": "1 to 1000", url + " --repository a/b": "not both", url + "-not": "check the address",
		url + " --sample 3": "no merged pull request", bed.URL + "/" + bed.OtherLogin: "one of its repositories",
	} {
		sh.run(2, append([]string{"stats"}, strings.Fields(args)...)...).says(says)
	}
}
