package publish_test

import (
	"context"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"sotto/forge"
	"sotto/internal/publish"
	"sotto/internal/testbed/expect"
	"sotto/models"
	"sotto/review"
)

type tree files

func (f tree) ReadFile(_ context.Context, path string) ([]byte, error) {
	if content, ok := f[path]; ok {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

// full is a request in which every file was read, and a major finding fails the status.
func (s *scene) full(findings ...models.Finding) publish.Request {
	req := s.request(findings...)
	req.Source = tree(s.files)
	req.Policy = func(string) review.Policy {
		return review.Policy{FailOn: models.SeverityMajor, RequestChanges: true, MaxComments: 2}
	}
	for _, f := range req.Files {
		req.Report.Files = append(req.Report.Files, models.FileReport{Path: f.Path, Status: f.Status, Coverage: models.CoverageReviewed})
	}
	return req
}

func (s *scene) expectPost(req publish.Request, posted, fixed int, state forge.State) publish.Result {
	s.t.Helper()
	result, err := publish.Post(s.t.Context(), s.bed.Bot, req)
	expect.NoError(s.t, err)
	expect.Equal(s.t, "posted, fixed, status", []any{result.Posted, result.Fixed, result.Status.State}, []any{posted, fixed, state})
	return result
}

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(source()) }

func TestAFindingIsFixedOnlyWhenItsLinesChangedAndWereRead(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		s.bed.GrantWrite()
		s.expectPost(s.full(s.at(3, "first")), 1, 0, forge.StateFailure)

		t.Log("The model goes silent on lines that were only moved, indented and renamed.")
		s.replace(files{"b.go": "new()\n" + edited("step3()", "\tstep3( )", "step4()", "other()")})
		s.expectPost(s.full(), 0, 0, forge.StateFailure)
		contains(t, s.summary().Body, "Still open from earlier commits", s.inline()[0].URL)

		t.Log("They change, but are not read.")
		s.replace(files{"a.go": edited("step3()", "mended()")})
		unread := s.full()
		unread.Report.Complete, unread.Report.Files[0].Coverage = false, models.CoverageFailed
		s.expectPost(unread, 0, 0, forge.StateFailure)
		unread.Report.Complete, unread.Report.Files[0].Coverage, unread.Report.Files[0].Reason = true, models.CoverageSkipped, models.ReasonIgnored
		s.expectPost(unread, 0, 0, forge.StateFailure)

		s.expectPost(s.full(), 0, 1, forge.StateSuccess)
		contains(t, s.inline()[0].Body, "**Fixed** in `"+s.Head()[:10], "first")
		contains(t, s.summary().Body, "**Fixed so far:** 1 finding")
		if resolvers, err := s.bed.Other.ThreadResolvers(t.Context(), s.Ref); s.bed.GitHub != nil {
			expect.NoError(t, err)
			expect.Equal(t, "resolver", resolvers[s.inline()[0].ID], s.bed.BotLogin)
		} else {
			s.ResolveThread(s.bed.OtherLogin, s.inline()[0])
		}
		s.expectPost(s.full(), 0, 0, forge.StateSuccess)

		t.Log("The defect comes back, on the line of the resolved thread.")
		s.replace(files{"a.go": source()})
		s.expectPost(s.full(s.at(3, "again")), 1, 0, forge.StateFailure)
		s.expectPost(s.full(s.at(3, "again")), 0, 0, forge.StateFailure)
	})
}

func TestWhichChangesFixAFinding(t *testing.T) {
	const before = "one()\nsame()\ntwo()\nthree()\nsame()\nfour()\n"
	for name, c := range map[string]struct {
		after files
		fixed int
	}{
		"its copy changed":       {files{"a.go": "one()\nsame()\ntwo()\nthree()\nother()\nfour()\n"}, 0},
		"its neighbours changed": {files{"a.go": "uno()\nsame()\ndos()\nthree()\nsame()\nfour()\n"}, 0},
		"it changed":             {files{"a.go": "one()\nother()\ntwo()\nthree()\nsame()\nfour()\n"}, 1},
		"its file went":          {files{"b.go": "other()\n"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := onGitHub(t)
			s.replace(files{"a.go": before})
			s.expectPost(s.full(s.at(2, "here")), 1, 0, forge.StateFailure)
			s.replace(c.after)
			s.expectPost(s.full(), 0, c.fixed, []forge.State{forge.StateFailure, forge.StateSuccess}[c.fixed])
		})
	}
	t.Run("a removed line came back", func(t *testing.T) {
		s := onGitHub(t)
		s.replace(files{"old.go": edited("step5()\n", "")})
		req := s.full(s.finding("old.go", 5, 5, "beside the removal"))
		for i := range req.Files[0].Hunks[0].Lines {
			req.Files[0].Hunks[0].Lines[i].Kind = models.LineContext
		}
		s.expectPost(req, 1, 0, forge.StateFailure)
		s.replace(files{"b.go": "other()\n"})
		req = s.full()
		req.Source = tree{"old.go": source()}
		s.expectPost(req, 0, 1, forge.StateSuccess)
	})
	t.Run("only one of two places changed", func(t *testing.T) {
		s := onGitHub(t)
		f := s.at(3, "twice")
		f.AlsoAt = []models.Place{{Path: "a.go", StartLine: 9, EndLine: 9}}
		s.expectPost(s.full(f), 1, 0, forge.StateFailure)
		s.replace(files{"a.go": edited("step3()", "mended()")})
		s.expectPost(s.full(), 0, 0, forge.StateFailure)
	})
}

func TestWhatAWriterDismissedNeverReturns(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		both := func() publish.Request { return s.full(s.at(3, "first"), s.at(9, "second")) }
		s.expectPost(both(), 2, 0, forge.StateFailure)
		comments := s.inline()
		reader, _ := s.bed.Reader()
		expect.NoError(t, reader.Reply(t.Context(), s.Ref, s.Head(), comments[0], "/sotto ignore"))
		s.ResolveThread(s.bed.OtherLogin, comments[1])
		expect.Equal(t, "status", s.expectPost(both(), 0, 0, forge.StateFailure).Status.Description, "Findings to fix or dismiss: 1.")

		expect.NoError(t, s.bed.Other.Reply(t.Context(), s.Ref, s.Head(), comments[0], "It is meant.\r\n/sotto ignore"))
		report := s.expectPost(both(), 0, 0, forge.StateSuccess).Report
		expect.Equal(t, "findings and dropped", []int{len(report.Findings), len(report.Dropped)}, []int{0, 2})
		contains(t, s.inline()[0].Body, "**Dismissed** by `"+s.bed.OtherLogin)

		t.Log("The code goes, and comes back.")
		s.replace(files{"a.go": "other()\n"})
		s.expectPost(s.full(), 0, 0, forge.StateSuccess)
		s.replace(files{"a.go": "new()\n" + source()})
		s.expectPost(s.full(s.at(4, "reworded"), s.at(10, "reworded too")), 0, 0, forge.StateSuccess)

		t.Log("The same defect in new code is merged into the dismissed one.")
		s.replace(files{"a.go": source(), "b.go": "fresh()\n"})
		merged := s.at(3, "twice")
		merged.AlsoAt = []models.Place{{Path: "b.go", StartLine: 1, EndLine: 1, Fingerprint: "v1:b"}}
		expect.Equal(t, "its place", s.expectPost(s.full(merged), 1, 0, forge.StateFailure).Report.Findings[0].Path, "b.go")
	})
}

func TestOpenCommentsCountTowardTheCap(t *testing.T) {
	s := onGitHub(t)
	s.expectPost(s.full(s.at(3, "first")), 1, 0, forge.StateFailure)
	s.replace(files{"a.go": source() + "more()\n"})
	third := s.at(12, "third")
	third.Fingerprint = "v1:0123456789abcdef"
	req := s.full(s.at(9, "second"), third)
	result := s.expectPost(req, 1, 0, forge.StateFailure)
	expect.Equal(t, "the note", result.Report.Notes[0].Reason, models.ReasonCap)
	expect.Equal(t, "status", result.Status.Description, "Findings to fix or dismiss: 3.")

	t.Log("A note has no thread, so the summary says how to dismiss it.")
	_, err := s.bed.Other.CreateComment(t.Context(), s.Ref, regexp.MustCompile(`/sotto ignore \w+`).FindString(s.summary().Body))
	expect.NoError(t, err)
	expect.Equal(t, "status", s.expectPost(req, 0, 0, forge.StateFailure).Status.Description, "Findings to fix or dismiss: 2.")

	t.Log("A dismissal makes room for what the review itself had capped.")
	capped := s.at(15, "fourth")
	capped.Reason = models.ReasonCap
	req.Report.Notes = []models.Finding{capped}
	s.expectPost(req, 0, 0, forge.StateFailure)
	s.ResolveThread(s.bed.OtherLogin, s.inline()[0])
	s.expectPost(req, 1, 0, forge.StateFailure)
}

func TestFindingsAreAdviceAndAnUnreadLineIsAnError(t *testing.T) {
	s := onGitHub(t)
	req := s.request(s.at(3, "advice"))
	s.expectPost(req, 1, 0, forge.StateSuccess)
	req.Report.Complete = false
	s.expectPost(req, 0, 0, forge.StateError)
}

func TestChangesAreRequestedWhileABlockerIsOpen(t *testing.T) {
	each(t, func(t *testing.T, s *scene) {
		standing := func(want int) {
			t.Helper()
			requests, err := s.bed.Other.ChangeRequests(t.Context(), s.Ref)
			expect.NoError(t, err)
			expect.Equal(t, "requests for changes", len(requests), want)
		}
		blocker := s.at(3, "grave")
		blocker.Severity = models.SeverityBlocker
		posted := 1
		if s.bed.GitHub != nil { // There a reader cannot dismiss a review.
			contains(t, strings.Join(s.expectPost(s.full(blocker), 1, 0, forge.StateFailure).Warnings, ""), "could not lift")
			standing(0)
			posted = 0
		}
		s.bed.GrantWrite()
		s.expectPost(s.full(blocker), posted, 0, forge.StateFailure)
		s.expectPost(s.full(), 0, 0, forge.StateFailure)
		standing(1)
		s.replace(files{"a.go": edited("step3()", "mended()")})
		s.expectPost(s.full(), 0, 1, forge.StateSuccess)
		standing(0)
	})
}
