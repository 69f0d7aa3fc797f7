//go:build real

package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sotto/internal/eval"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
	"sotto/internal/testbed/forgebed"
	"sotto/models"
)

func TestTheScreenEndsAReviewOnlyAfterEnoughBugs(t *testing.T) {
	sh := newQuickShell(t, newMarkedModel(t).URL, "SOTTO_MODEL=good", "SOTTO_DATA_DIR="+t.TempDir())
	clean := sh.write("clean.diff", newFile("a.py", "fine()"))
	check := func(cases []eval.Case, remark string, want models.Coverage) {
		t.Helper()
		expect.Contains(t, strings.Join(sh.evaluate(0, cases, "--calibrate")[0].Remarks, "\n"), remark)
		report := printed[models.Report](sh.run(0, "review", clean, "--format", "json", "--no-cache"))
		expect.Equal(t, remark, []any{report.Files[0].Coverage, report.Usage.Calls}, []any{want, 1})
	}
	check(alternating(40), "it saw 20 bugs", models.CoverageReviewed)
	check(alternating(120), "it lost 0 of 60", models.CoverageScreened)

	// The screen does not see these bugs, though it suspects another file of their change.
	cases := alternating(120)
	for i := range 3 {
		cases[2*i].Diff = newFile("a.py", fmt.Sprintf("step(%d)", i), "subtle()") + newFile("b.py", `boom("major")`)
	}
	check(cases, "will end no review", models.CoverageReviewed)
}

// GitHub's API gives no diff of over 300 files or 20,000 lines.
func TestAHugePullRequestSpendsNothingOnLockfilesOrMoves(t *testing.T) {
	bed, model := forgebed.NewGitHub(t, forgebed.Options{}), newMarkedModel(t)
	moved := strings.Repeat("moved()\n", 20)
	base := map[string]string{"here.py": moved, "old.py": strings.Repeat("kept()\n", 20), "vendor/a.py": "a()\n"}
	var lock strings.Builder
	for i := range 6667 {
		fmt.Fprintf(&lock, "[[package]]\nname = \"locked-%d\"\nversion = \"1.0\"\n", i)
	}
	head := map[string]string{
		"here.py": forgebed.Deleted, "there.py": moved, "poetry.lock": lock.String(),
		"old.py": forgebed.Deleted, "zoo.py": base["old.py"] + "boom(\"major\")\n",
	}
	for i := range 300 {
		head[fmt.Sprintf("vendor/%d.py", i)] = "vendored()\n"
	}
	pr := bed.OpenPullRequest(base, head)
	sh := newQuickShell(t, model.URL, bed.Env()...)
	report := printed[models.Report](sh.run(0, "review", pr.URL, "--post", "--format", "json"))
	if len(report.Files) != 303 {
		t.Errorf("%d files are listed", len(report.Files))
	}
	expect.Contains(t, coverageOf(report), "poetry.lock skipped lockfile", "there.py skipped renamed", "zoo.py reviewed")
	if c := conversationOf(t, bed, pr).expect(t, 1, 1).inline[0]; c.Path != "zoo.py" || c.Line != 21 {
		t.Errorf("the comment is %+v", c)
	}
	for _, code := range []string{"moved()", "locked-", "vendored()"} {
		if slices.ContainsFunc(model.Calls(), func(c fakemodel.Call) bool {
			return strings.Contains(c.System+c.Prompt, code)
		}) {
			t.Errorf("the model was shown %s", code)
		}
	}
}

// Gitea lists 30 files unless asked for more, and at most 50.
func TestFilesPastAForgesFirstPageAreRead(t *testing.T) {
	t.Parallel()
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		head := files{"z.py": cartAfter}
		for i := range 60 {
			head[fmt.Sprintf("f%02d.py", i)] = fmt.Sprintf("step(%d)\n", i)
		}
		pr := bed.OpenPullRequest(nil, head)
		sh := newShell(t, newMarkedModel(t).URL, bed.Env()...)
		report := printed[models.Report](sh.run(0, "review", pr.URL, "--post", "--format", "json"))
		expect.Equal(t, "files", len(report.Files), 61)
		comment := conversationOf(t, bed, pr).expect(t, 1, 1).inline[0]
		expect.Equal(t, "the comment's place", fmt.Sprint(comment.Path, ":", comment.Line), "z.py:3")
	})
}
