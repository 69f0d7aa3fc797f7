package publish_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sotto/forge"
	"sotto/internal/publish"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakegithub"
	"sotto/models"
)

func TestRefusedCommentMovesToTheSummary(t *testing.T) {
	each(t, func(t *testing.T, s *fixture) {
		picky := interceptor{Forge: s.bed.Bot, review: func(r forge.Review, create func() error) error {
			if slices.ContainsFunc(r.Comments, func(c forge.Comment) bool { return strings.Contains(c.Body, "unwelcome") }) {
				return forge.ErrRefused
			}
			return create()
		}}
		outside := s.at(1, "outside the diff")
		outside.Path = "old.go"
		req := s.request(s.at(3, "a"), s.at(5, "unwelcome"), s.at(7, "b"), outside)
		s.post(picky, req, 2, 0, 2)
		s.wantTitles("a", "b")
		expect.Equal(t, "review", s.inline()[1].ReviewID, s.inline()[0].ReviewID)
		expect.Contains(t, s.summary().Body, "`a.go:5`", "unwelcome", "`old.go:1`", "outside the diff", "Mend it.")
		s.post(picky, req, 0, 2, 2)
	})
}

func TestGitHubRefusesSeveralComments(t *testing.T) {
	s := onGitHub(t)
	s.files["old.go"] = source() // GitHub's diff lacks this file.
	s.post(s.bed.Bot, s.request(s.finding("old.go", 1, 1, "x"), s.at(3, "a"), s.at(5, "b"), s.finding("old.go", 2, 2, "y"),
		s.at(7, "c")), 3, 0, 2)
	s.wantTitles("a", "b", "c")
	expect.Contains(t, s.summary().Body, "`old.go:1`", "`old.go:2`")
}

func TestRefusalsEnd(t *testing.T) {
	s, creates := onGitHub(t), 0
	refusing := interceptor{Forge: s.bed.Bot, review: func(forge.Review, func() error) error {
		creates++
		return forge.ErrRefused
	}}
	s.replace(files{"a.go": strings.Repeat(source(), 5)})
	var many []models.Finding
	for line := range 100 {
		many = append(many, s.at(line+1, "a"))
	}
	s.post(refusing, s.request(many...), 0, 0, 100)
	if creates >= 80 {
		t.Errorf("%d creates would pass GitHub's limit for a minute", creates)
	}
}

func TestHeadMoves(t *testing.T) {
	each(t, func(t *testing.T, s *fixture) {
		s.post(s.bed.Bot, s.request(s.at(3, "earlier")), 1, 0, 0)
		before := s.summary()
		req := s.request(s.at(3, "earlier"), s.at(9, "stale"), s.at(11, "stale too"))
		overtaken := interceptor{Forge: s.bed.Bot, review: func(_ forge.Review, create func() error) error {
			s.Push(files{"a.go": "new()\n" + source()})
			return create()
		}}
		// First it moves meanwhile; then it has moved beforehand, and nothing is written.
		for _, f := range []publish.Forge{overtaken, reader{s.bed.Bot}} {
			if _, err := s.send(f, req); !errors.Is(err, publish.ErrHeadMoved) || errors.Is(err, forge.ErrDenied) {
				t.Errorf("got %v", err)
			}
			s.wantTitles("earlier")
			expect.Equal(t, "summary", s.summary(), before)
		}
	})
}

func TestCreateThatFailedButLanded(t *testing.T) {
	each(t, func(t *testing.T, s *fixture) {
		creates := 0
		lose := func(create func() error) error {
			creates++
			return cmp.Or(create(), errors.New("the answer was lost"))
		}
		lossy := interceptor{s.bed.Bot, func(_ forge.Review, create func() error) error { return lose(create) }, lose}
		s.post(lossy, s.request(s.at(3, "a"), s.at(5, "b")), 2, 0, 0)
		s.wantTitles("a", "b")
		expect.Equal(t, "creates", creates, 2)
	})
}

func TestFailedCreates(t *testing.T) {
	for name, c := range map[string]struct {
		fault   fakegithub.Fault
		creates int
		advice  string // of the error, if there is one
	}{
		"landed":     {fakegithub.Fault{Status: http.StatusBadGateway, Landed: true}, 1, ""},
		"passing":    {fakegithub.Fault{Status: http.StatusBadGateway, Times: 2}, 3, ""},
		"lasting":    {fakegithub.Fault{Status: http.StatusBadGateway, Times: 3}, 3, "try again later"},
		"denied":     {fakegithub.Fault{Status: http.StatusForbidden}, 1, "Pull requests: write"},
		"rate limit": {fakegithub.SecondaryLimit(http.StatusTooManyRequests, time.Hour), 1, "try again in 1h"},
	} {
		t.Run(name, func(t *testing.T) {
			s := onGitHub(t)
			c.fault.Method, c.fault.PathSuffix = http.MethodPost, "/reviews"
			s.bed.GitHub.Inject(c.fault)
			req := s.request(s.at(3, "a"))
			_, err := s.send(s.bed.Bot, req)
			expect.Equal(t, "failed", err != nil, c.advice != "")
			expect.Contains(t, fmt.Sprint(err), c.advice)
			expect.Equal(t, "creates", len(slices.DeleteFunc(s.bed.GitHub.Requests(), func(r fakegithub.Request) bool {
				return r.Method != http.MethodPost || !strings.HasSuffix(r.Path, "/reviews")
			})), c.creates)

			_, err = s.send(s.bed.Bot, req)
			expect.NoError(t, err)
			s.wantTitles("a")
		})
	}
}

func TestRunOvertakenByAnother(t *testing.T) {
	each(t, func(t *testing.T, s *fixture) {
		// The rival does all its work between this run's listing and its creates.
		var rival publish.Result
		slow := interceptor{Forge: s.bed.Bot, review: func(_ forge.Review, create func() error) (err error) {
			rival, err = s.send(s.bed.Bot, s.request(s.at(3, "rival's")))
			return cmp.Or(err, create())
		}}
		expect.Equal(t, "outdated", s.post(slow, s.request(s.at(3, "ours"), s.at(5, "only ours")), 1, 1, 0).Outdated, true)
		expect.Equal(t, "the rival's comments", rival.Posted, 1)
		s.wantTitles("only ours", "rival's")
		expect.Contains(t, s.summary().Body, "2 findings")
	})
}

func TestRacingRuns(t *testing.T) {
	each(t, func(t *testing.T, s *fixture) {
		// Both runs have listed before either creates.
		meeting := func() func() {
			met := make(chan struct{})
			return func() {
				select {
				case met <- struct{}{}:
				case <-met:
				case <-time.After(2 * time.Second):
				}
			}
		}
		atReview, atComment := meeting(), meeting()
		racer := interceptor{
			s.bed.Bot,
			func(_ forge.Review, create func() error) error { atReview(); return create() },
			func(create func() error) error { atComment(); return create() },
		}
		req := s.request(s.at(3, "a"), s.at(5, "b"))
		var runs sync.WaitGroup
		for range 2 {
			runs.Go(func() {
				if _, err := s.send(racer, req); err != nil {
					t.Error(err)
				}
			})
		}
		runs.Wait()
		s.wantTitles("a", "b")
		expect.Contains(t, s.summary().Body, "2 findings")
	})
}
