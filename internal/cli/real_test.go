//go:build real

package cli_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
	"sotto/internal/testbed/realmodel"
	"sotto/models"
)

const (
	meanBefore = "def mean(values):\n    total = sum(values)\n    return total / len(values)\n"
	meanAfter  = "def mean(values):\n    total = sum(values)\n    return total / 0\n"
	meanLine   = 3
)

// realShell has a real Ollama. The test model cannot review, so these settings
// hold its quote to the changed lines and let whatever it says through.
func realShell(t *testing.T, env ...string) shell {
	address := realmodel.Ollama(t)
	base, err := url.Parse(address)
	expect.NoError(t, err)
	// While other packages' tests take the cores, a second thread spins and is many times slower.
	const name = realmodel.Name + "-one-thread"
	expect.NoError(t, api.NewClient(base, http.DefaultClient).Create(t.Context(),
		&api.CreateRequest{Model: name, From: realmodel.Name, Parameters: map[string]any{"num_thread": 1}},
		func(api.ProgressResponse) error { return nil }))
	return newShell(t, address, env...).with(
		"SOTTO_MODEL="+name, "SOTTO_REVIEW_QUOTE=line", "SOTTO_REVIEW_REFUTE=false",
		"SOTTO_REVIEW_MIN_CONFIDENCE=0", "SOTTO_REVIEW_SEVERITY=blocker,critical,major,minor,info")
}

func TestRealModelsCommentReachesGiteasFilesTabOnce(t *testing.T) {
	bed := forgebed.NewGitea(t, forgebed.Options{})
	pr := bed.OpenPullRequest(map[string]string{"mean.py": meanBefore}, map[string]string{"mean.py": meanAfter})
	sh := realShell(t, bed.Env()...)

	report := printed[models.Report](sh.run(0, "review", pr.URL, "--post", "--format", "json").says("1 posted"))
	if len(report.Findings) != 1 || report.Findings[0].Scores == nil || report.Usage.OutputTokens == 0 {
		t.Fatalf("the report is %+v", report)
	}
	first := conversationOf(t, bed, pr).expect(t, 1, 1)
	comment := first.inline[0]
	t.Log(comment.Body)
	if comment.Path != "mean.py" || comment.Line != meanLine || comment.Author != bed.BotLogin {
		t.Errorf("the comment is %+v", comment)
	}

	page, err := bed.Gitea.Page(t.Context(), bed.GiteaUser(bed.OtherLogin), pr.URL+"/files")
	expect.NoError(t, err)
	_, below, _ := strings.Cut(page, fmt.Sprintf(`lines-num-new" data-line-num="%d"`, meanLine))
	if !strings.Contains(below, fmt.Sprintf(`issuecomment-%d`, comment.ID)) {
		t.Errorf("the Files tab has no comment below line %d:\n%s", meanLine, page)
	}

	repeated := sh.run(0, "review", pr.URL, "--post", "--format", "json").says("0 posted, 1 already there")
	again := printed[models.Report](repeated)
	if again.Usage.Calls != 0 {
		t.Errorf("the second run cost %+v", again.Usage)
	}
	conversationOf(t, bed, pr).expectSame(t, first)
}
