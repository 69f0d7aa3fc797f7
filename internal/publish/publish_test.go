package publish_test

import (
	"errors"
	"fmt"
	"testing"

	"sotto/forge"
	"sotto/internal/account"
	"sotto/internal/publish"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
	"sotto/models"
)

func TestPostsOneReviewAndOneSummary(t *testing.T) {
	each(t, func(t *testing.T, s *fixture) {
		s.post(s.bed.Bot, s.request(), 0, 0, 0)
		s.wantTitles()
		first := s.summary()
		expect.Contains(t, first.Body, "**Verdict: pass.** No findings in 1 file.")

		ranged := s.finding("a.go", 3, 4, "ranged")
		ranged.Suggestion = "mended()"
		req := s.request(ranged, s.at(9, "single"))
		req.Report.Files = []models.FileReport{
			{Path: "big.go", Coverage: models.CoverageFailed, Reason: models.ReasonModelError},
		}
		s.post(s.bed.Bot, req, 2, 0, 0)
		got, start, block := s.inline(), 3, "```suggestion\nmended()\n```"
		if s.bed.Kind == account.Gitea.Kind {
			start, block = 0, "```diff\n-step3()\n-step4()\n+mended()\n```"
		}
		expect.Equal(t, "lines", []int{got[0].StartLine, got[0].Line, got[1].StartLine, got[1].Line}, []int{start, 4, 0, 9})
		expect.Equal(t, "review", got[1].ReviewID, got[0].ReviewID)
		expect.Contains(t, got[0].Body, "ranged", "It fails.", "Mend it.", block)
		expect.Equal(t, "the summary's ID", s.summary().ID, first.ID)
		expect.Contains(t, s.summary().Body, "**Verdict: incomplete.** 2 findings open.", "big.go",
			"**Major:** ranged, at `a.go:3-4` ([comment]("+got[0].URL, "**Major:** single, at `a.go:9` ([comment]("+got[1].URL,
			"/sotto ignore")

		s.post(reader{s.bed.Bot}, req, 0, 2, 0)
	})
}

func TestNothingIsPostedTwice(t *testing.T) {
	each(t, func(t *testing.T, s *fixture) {
		merged := s.at(9, "merged")
		merged.AlsoAt = []models.Place{{Path: "a.go", StartLine: 15, EndLine: 15}}
		first := s.post(s.bed.Bot, s.request(s.finding("a.go", 3, 4, "first"), merged), 2, 0, 0)

		t.Log("The model rewords itself, quotes other lines and leads with another place.")
		reworded := s.finding("a.go", 4, 5, "reworded")
		reworded.Rewords = first.Report.Findings[0].ID
		s.post(s.bed.Bot, s.request(reworded, s.at(15, "merged")), 0, 2, 0)
		s.wantTitles("first", "merged")
	})
}

func TestLikeCodeElsewhereGetsItsOwnComment(t *testing.T) {
	s := onGitHub(t)
	const code = "first()\nreturn err\nsecond()\nreturn err\n"
	s.replace(files{"a.go": code, "b.go": code})
	s.post(s.bed.Bot, s.request(s.finding("a.go", 1, 2, "one")), 1, 0, 0)
	s.replace(files{"a.go": code, "b.go": code, "c.go": "c\n"})
	s.post(s.bed.Bot, s.request(s.finding("a.go", 3, 4, "shares a trivial line"), s.finding("b.go", 1, 2, "another file")),
		2, 0, 0)
}

func TestAnotherAccountsMarkersAreNotTrusted(t *testing.T) {
	each(t, func(t *testing.T, s *fixture) {
		req := s.request(s.at(3, "real"))
		forged := req
		forged.Login = s.bed.OtherLogin
		_, err := s.send(s.bed.Other, forged)
		expect.NoError(t, err)

		s.post(s.bed.Bot, req, 1, 0, 0)
		s.wantTitles("real")
		inline, err := s.bed.Other.InlineComments(t.Context(), s.Ref)
		expect.NoError(t, err)
		conversation, err := s.bed.Other.Comments(t.Context(), s.Ref)
		expect.NoError(t, err)
		expect.Equal(t, "everyone's comments", []int{len(inline), len(conversation)}, []int{2, 2})
	})
}

// Pull requests keep their markers for good, so this text must always be read.
func TestStoredMarkersAreRead(t *testing.T) {
	s := onGitHub(t)
	f := s.at(3, "again")
	body := `<!-- sotto:v2 {"kind":"finding","head":"0","later":1,` +
		`"places":[{"file":"0","start_line":3,"end_line":3}]} -->` +
		"\r\n\n**Major:** again"
	_, err := s.bed.Bot.CreateReview(t.Context(), s.Ref,
		forge.Review{Commit: s.Head(), Comments: []forge.Comment{{Path: "a.go", Line: 3, Body: body}}})
	expect.NoError(t, err)
	_, err = s.bed.Bot.CreateComment(t.Context(), s.Ref, `<!-- sotto:v1 {"kind":"summary","head":"0"} -->`)
	expect.NoError(t, err)
	s.post(s.bed.Bot, s.request(f), 0, 1, 0)
}

func TestSuggestionNeedsItsExactLines(t *testing.T) {
	s := onGitHub(t)
	differs, overhangs := s.at(3, "other code"), s.at(20, "past the hunk")
	differs.Code, overhangs.EndLine = "other()", 22
	differs.Suggestion, overhangs.Suggestion = "mended()", "mended()"
	s.post(s.bed.Bot, s.request(differs, overhangs), 2, 0, 0)
	for _, c := range s.inline() {
		expect.Contains(t, c.Body, "```diff\n")
	}
}

func TestTokenThatCannotNameItself(t *testing.T) {
	s := onGitHub(t)
	login, err := publish.Identify(t.Context(), s.bed.Bot, "ignored")
	expect.NoError(t, err)
	expect.Equal(t, "a token's own word", login, s.bed.BotLogin)
	job := s.bed.Client(s.bed.GitHub.JobToken(s.bed.FullName(), false))
	if _, err = publish.Identify(t.Context(), job, ""); !errors.Is(err, forge.ErrNoIdentity) {
		t.Fatalf("got %v", err)
	}
	expect.Contains(t, err.Error(), "SOTTO_BOT_LOGIN")

	req := s.request(s.at(3, "once"))
	_, err = s.send(job, req)
	expect.Contains(t, fmt.Sprint(err), `set SOTTO_BOT_LOGIN to "github-actions[bot]"`)
	expect.Equal(t, "comments left under the wrong name", len(s.inline())+len(s.conversation()), 0)

	req.Login, err = publish.Identify(t.Context(), job, "github-actions[bot]")
	expect.NoError(t, err)
	s.post(job, req, 1, 0, 0)
	s.post(job, req, 0, 1, 0)
}

func TestFromAFork(t *testing.T) {
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) {
		added := files{"a.go": source()}
		s := &fixture{bed.OpenFromFork(files{"old.go": "old\n"}, added), t, bed, added}
		s.post(bed.Bot, s.request(s.at(3, "here")), 1, 0, 0)
		s.wantTitles("here")
	})
}
