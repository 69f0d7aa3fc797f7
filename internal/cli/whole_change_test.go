package cli_test

import (
	"fmt"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
	"sotto/models"
)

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

func TestAnArchiveAndAFileThatIsNotUTF8StopNoOtherFile(t *testing.T) {
	bed := forgebed.NewGitHub(t, forgebed.Options{})
	pr := bed.OpenPullRequest(nil, files{
		"a.zip": "PK\x03\x04\x00\x00\xff", "b.py": "caf\xe9()\nboom(\"critical\")\n", "c.py": cartAfter,
	})
	expectCoverage(t, newQuickShell(t, newMarkedModel(t).URL, bed.Env()...).run(3, "review", pr.URL, "--format", "json"),
		"a.zip skipped binary, b.py partial encoding, c.py reviewed, b.py:2, c.py:3")
}
