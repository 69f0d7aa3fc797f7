package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
)

func TestASummaryStartsWithAnOverviewThatStaysTrue(t *testing.T) {
	t.Parallel()
	// After a push, a small change is read again whole, and a large one only in part.
	for _, lines := range []int{20, 300} {
		t.Run(fmt.Sprint(lines, " lines"), func(t *testing.T) {
			t.Parallel()
			bed := forgebed.NewGitHub(t, forgebed.Options{})
			sh := newShell(t, newMarkedModel(t).URL, bed.Env()...).with("SOTTO_CONTEXT_WINDOW=16384")
			pr := bed.OpenPullRequest(nil, files{"steps.py": strings.Join(steps(lines), "\n") + "\n", "till.py": cartAfter})
			// post returns the overview, which only the heading and the verdict may come before.
			post := func() string {
				sh.run(0, "review", pr.URL, "--post")
				body := conversationOf(t, bed, pr).expect(t, 1, 1).comments[0].Body
				_, body, _ = strings.Cut(body, "### ")
				paragraphs := strings.Split(body, "\n\n")
				if len(paragraphs) < 3 || !strings.HasPrefix(paragraphs[2], "> **Overview") {
					t.Fatalf("the summary does not start with the overview:\n%s", body)
				}
				return paragraphs[2]
			}
			expect.Contains(t, post(), "It changes steps.py and till.py.", "The risk is in till.py.")

			pr.Push(files{"till.py": forgebed.Deleted, "tax.py": "fine()\n"})
			overview := post()
			expect.Contains(t, overview, "steps.py", "tax.py")
			if strings.Contains(overview, "till.py") {
				t.Errorf("the overview describes a file that has left the change:\n%s", overview)
			}
		})
	}
}
