package pipeline_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"sotto/internal/publish/marker"
	"sotto/internal/render"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakekey"
	"sotto/internal/testbed/forgebed"
	"sotto/models"
)

func TestAFileWithASecretInItsNameIsPostedOnAndFollowedButNotNamed(t *testing.T) {
	t.Parallel()
	token := fakekey.Token(1)
	first, second := "a/"+token+".py", "b/"+token+".py"
	p := open(t, forgebed.NewGitHub(t, forgebed.Options{}), gate+"  max_comments: 1\n",
		files{first: mean, second: deletion}, division, noOwner)
	p.review(failure)
	expect.Equal(t, "the comment's file", p.inline()[0].Path, first)

	p.model.silent = true
	p.Push(files{first: "limit = 1\n" + mean, second: "limit = 1\n" + deletion})
	report := p.review(failure).Report
	var open []string
	for _, f := range report.Open() {
		open = append(open, f.Path)
	}
	expect.Equal(t, "the open findings", open, []string{first, second})
	p.wantComments("open")

	var shown strings.Builder
	for _, c := range append(p.inline(), p.bots(p.bed.Other.Comments(t.Context(), p.Ref))...) {
		m, _ := marker.Parse(c.Body)
		fmt.Fprintf(&shown, "%s %s\n", c.Body, m.Claim)
	}
	for _, write := range []func(io.Writer, models.Report) error{
		render.Markdown,
		func(w io.Writer, r models.Report) error { return render.JSON(w, r) },
		func(w io.Writer, r models.Report) error { return render.SARIF(w, r, "1") },
		func(w io.Writer, r models.Report) error { return render.Text(w, r, render.Options{Width: 40}) },
	} {
		expect.NoError(t, write(&shown, report))
	}
	fakekey.ExpectNoTrace(t, "a comment or a report", shown.String(), token)
	expect.Contains(t, shown.String(), "b/REDACTED_")
}
