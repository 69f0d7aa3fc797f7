package publish_test

import (
	"strings"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestTheOverviewStaysUntilTheWholeChangeIsReadAgain(t *testing.T) {
	t.Parallel()
	s := onGitHub(t)
	post := func(says string, edit func(*models.Report), only ...string) string {
		req := s.request()
		req.Input.Only = only
		if says != "" {
			req.Report.Overview = &models.Overview{Summary: says}
		}
		edit(&req.Report)
		s.post(s.bed.Bot, req, 0, 0, 0)
		return s.summary().Body
	}
	asItIs, checksOnly := func(*models.Report) {}, func(r *models.Report) { r.ChecksOnly = true }
	first := post("Adds steps for @ada. -->", asItIs)
	if marker, _, _ := strings.Cut(first, "\n"); strings.Contains(marker, "@ada") {
		t.Errorf("the marker mentions someone: %s", marker)
	}
	for _, body := range []string{
		first, post("Only a part.", asItIs, "a.go"), post("", checksOnly),
		post("", func(r *models.Report) { r.Skipped = "it is a draft" }),
	} {
		expect.Contains(t, body, "**What it does:** Adds steps for `@ada`.")
	}
	expect.Equal(t, "shown once turned off", strings.Contains(post("", asItIs), "Overview"), false)

	post("Adds steps.", asItIs)
	s.replace(files{"b.go": source()})
	expect.Equal(t, "shown for another head", strings.Contains(post("", checksOnly), "Overview"), false)
}
