package publish_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sotto/forge"
	"sotto/internal/publish"
	"sotto/internal/publish/history"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/forgebed"
	"sotto/models"
	"sotto/review"
)

func TestMain(m *testing.M) { forgebed.Main(m) }

type files = map[string]string

// source returns twenty distinct lines.
func source() string {
	var b strings.Builder
	for i := range 20 {
		fmt.Fprintf(&b, "step%d()\n", i+1)
	}
	return b.String()
}

// A fixture is a pull request that only adds files.
type fixture struct {
	forgebed.PR
	t     *testing.T
	bed   *forgebed.Bed
	files files
}

func open(t *testing.T, bed *forgebed.Bed) *fixture {
	added := files{"a.go": source()}
	return &fixture{bed.OpenPullRequest(files{"old.go": source()}, added), t, bed, added}
}

func each(t *testing.T, test func(t *testing.T, s *fixture)) {
	forgebed.Each(t, func(t *testing.T, bed *forgebed.Bed) { test(t, open(t, bed)) })
}

func onGitHub(t *testing.T) *fixture { return open(t, forgebed.NewGitHub(t, forgebed.Options{})) }

// replace makes the pull request add these files instead.
func (s *fixture) replace(added files) {
	s.files = added
	s.ForcePush(added)
}

func (s *fixture) finding(path string, start, end int, title string) models.Finding {
	code := strings.Join(strings.Split(s.files[path], "\n")[start-1:end], "\n")
	return models.Finding{
		Path: path, StartLine: start, EndLine: end, Severity: models.SeverityMajor, Category: "bug", Confidence: 90,
		Title: title, Evidence: "It fails.", Fix: "Mend it.", Code: code,
		Fingerprint: fmt.Sprintf("v1:%.10x", sha256.Sum256([]byte(path+code))),
	}
}

func (s *fixture) at(line int, title string) models.Finding {
	return s.finding("a.go", line, line, title)
}

// request returns what posts the findings, once it has been concluded.
func (s *fixture) request(findings ...models.Finding) publish.Request {
	req := publish.Request{
		Pull:    forge.PullRequest{Ref: s.Ref, URL: s.URL, HeadSHA: s.Head(), BaseBranch: "main"},
		DiffURL: s.bed.DiffURL(forge.PullRequest{URL: s.URL}),
		Login:   s.bed.BotLogin,
		Input:   review.Input{Policy: review.Policy{Severity: models.Severities()}},
		Report:  models.Report{Findings: findings},
	}
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		var hunk models.Hunk
		for line := range strings.Lines(s.files[path]) {
			hunk.Lines = append(hunk.Lines, models.Line{
				Kind: models.LineAdded, Number: len(hunk.Lines) + 1, Text: strings.TrimSuffix(line, "\n"),
			})
		}
		req.Input.Change.Files = append(req.Input.Change.Files, models.File{
			Path: path, Status: models.StatusAdded, Hunks: []models.Hunk{hunk},
		})
		req.Report.Files = append(req.Report.Files, models.FileReport{Path: path, Coverage: models.CoverageReviewed})
	}
	return req
}

// unchanged is a repository in which no line has moved.
type unchanged struct{}

func (unchanged) Since(context.Context, string) ([]models.File, bool, error) { return nil, true, nil }

// send concludes a request against the pull request's history, and posts it.
func (s *fixture) send(f publish.Forge, req publish.Request) (publish.Result, error) {
	ctx := s.t.Context()
	h, err := history.Read(ctx, s.bed.Bot, s.Ref, req.Login, history.NewWriters(s.bed.Bot, s.Ref))
	if err != nil {
		return publish.Result{}, err
	}
	earlier, err := h.Follow(ctx, unchanged{}, req.Input)
	if err != nil {
		return publish.Result{}, err
	}
	req.History, req.Report = h, review.Conclude(req.Report, req.Input, earlier)
	return publish.Post(ctx, f, req)
}

// post expects success, with the counts of posted, already there and moved.
func (s *fixture) post(f publish.Forge, req publish.Request, counts ...int) publish.Result {
	s.t.Helper()
	result, err := s.send(f, req)
	expect.NoError(s.t, err)
	expect.Equal(s.t, "posted, already there, moved", []int{
		result.Posted, result.AlreadyThere, result.MovedToSummary,
	}, counts)
	expect.Equal(s.t, "the summary's address", result.SummaryURL, s.summary().URL)
	return result
}

// inline and conversation return the bot's comments, as another user sees them.
func (s *fixture) inline() []forge.Comment {
	return s.bots(s.bed.Other.InlineComments(s.t.Context(), s.Ref))
}

func (s *fixture) conversation() []forge.Comment {
	return s.bots(s.bed.Other.Comments(s.t.Context(), s.Ref))
}

func (s *fixture) bots(comments []forge.Comment, err error) []forge.Comment {
	s.t.Helper()
	expect.NoError(s.t, err)
	return slices.DeleteFunc(comments, func(c forge.Comment) bool {
		return c.Author == s.bed.OtherLogin || c.Body == "/sotto ignore"
	})
}

func (s *fixture) summary() forge.Comment {
	s.t.Helper()
	comments := s.conversation()
	if len(comments) != 1 {
		s.t.Fatalf("there are %d summaries: %v", len(comments), comments)
	}
	return comments[0]
}

// wantTitles checks the titles of the inline comments, in any order.
func (s *fixture) wantTitles(want ...string) {
	s.t.Helper()
	var titles []string
	for _, c := range s.inline() {
		titles = append(titles, strings.TrimPrefix(strings.Split(c.Body, "\n")[2], "**Major:** "))
	}
	slices.Sort(titles)
	expect.Equal(s.t, "titles", titles, want)
}

// An interceptor passes each create to a function that may make it, or not.
type interceptor struct {
	publish.Forge
	review  func(r forge.Review, create func() error) error
	comment func(create func() error) error
}

func (m interceptor) CreateReview(ctx context.Context, ref forge.Ref, r forge.Review) (id int64, err error) {
	if m.review == nil {
		return m.Forge.CreateReview(ctx, ref, r)
	}
	err = m.review(r, func() error {
		id, err = m.Forge.CreateReview(ctx, ref, r)
		return err
	})
	return id, err
}

func (m interceptor) CreateComment(ctx context.Context, ref forge.Ref, body string) (c forge.Comment, err error) {
	if m.comment == nil {
		return m.Forge.CreateComment(ctx, ref, body)
	}
	err = m.comment(func() error {
		c, err = m.Forge.CreateComment(ctx, ref, body)
		return err
	})
	return c, err
}

// A reader fails at any write.
type reader struct{ publish.Forge }

func (reader) CreateReview(context.Context, forge.Ref, forge.Review) (int64, error) {
	return 0, forge.ErrDenied
}

func (reader) CreateComment(context.Context, forge.Ref, string) (forge.Comment, error) {
	return forge.Comment{}, forge.ErrDenied
}
func (reader) EditComment(context.Context, forge.Ref, int64, string) error { return forge.ErrDenied }
func (reader) DeleteComment(context.Context, forge.Ref, int64) error       { return forge.ErrDenied }
func (reader) DeleteInlineComment(context.Context, forge.Ref, int64) error { return forge.ErrDenied }
func (reader) DeleteReview(context.Context, forge.Ref, int64) error        { return forge.ErrDenied }
