//go:build real

package publish_test

import (
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
)

func TestAnotherUserSeesTheCommentInGiteasFilesTab(t *testing.T) {
	s := open(t, forgebed.NewGitea(t, forgebed.Options{}))
	f := s.at(7, "Seven is wrong")
	f.Evidence = "Ask @maintainer about #1. ![x](pixel.png) <b>loud</b> ENDOFEVIDENCE"
	s.post(s.bed.Bot, s.request(f), 1, 0, 0)
	page, err := s.bed.Gitea.Page(t.Context(), s.bed.GiteaUser(s.bed.OtherLogin), s.URL+"/files")
	expect.NoError(t, err)

	_, below, _ := strings.Cut(page, `data-line-num="7"`)
	between, _, _ := strings.Cut(below, `data-line-num="8"`)
	_, rendered, _ := strings.Cut(between, "Seven is wrong")
	rendered, _, found := strings.Cut(rendered, "ENDOFEVIDENCE")
	if !found {
		t.Fatalf("the comment is not between lines 7 and 8:\n%s", between)
	}
	for _, live := range []string{"<a ", "<img", "<b>"} {
		if strings.Contains(rendered, live) {
			t.Errorf("the model's text made %s: %s", live, rendered)
		}
	}
}
