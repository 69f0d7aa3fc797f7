package render_test

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sotto/internal/render"
	"sotto/models"
	"sotto/review"
)

func fileDone(path string, files, tokens int, cached bool) review.Progress {
	return review.Progress{
		Path: path, FileDone: true, Coverage: models.CoverageReviewed,
		Files: 3, FilesDone: files, Tokens: 1000, TokensDone: tokens, Cached: cached,
	}
}

func TestProgressInALog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := render.NewProgress(&out, false, 0)
		p.Update(review.Progress{Path: "a", Files: 3, Tokens: 1000})
		p.Update(fileDone("a", 1, 600, true))
		time.Sleep(30 * time.Second)
		// 100 tokens took the model 30 s, and 300 are left.
		p.Update(fileDone("b\x1b", 2, 700, false))
		p.Update(fileDone("c", 3, 1000, false))
		p.Close()
		equal(t, out.String(), "[1/3] a: reviewed\n[2/3] b\\x1b: reviewed, about 1m30s left\n[3/3] c: reviewed\n")
	})
}

func TestProgressTicksOnATerminal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := render.NewProgress(&out, true, 32)
		p.Update(review.Progress{Path: "a", Files: 3, Tokens: 1000})
		time.Sleep(1200 * time.Millisecond)
		p.Update(fileDone("a/long/path", 1, 100, false))
		time.Sleep(1500 * time.Millisecond)
		p.Close()
		p.Close()
		p.Update(fileDone("late", 2, 200, false))
		time.Sleep(time.Minute)
		equal(t, strings.ReplaceAll(out.String(), "\r\x1b[K", "|"),
			"|[0/3] 0s  a|[0/3] 1s  a|[1/3] 1s, about 11s left  a/lo…|[1/3] 2s, about 10s left  a/lo…|")
	})
}

func TestProgressFromManyGoroutines(t *testing.T) {
	var out strings.Builder
	var wg sync.WaitGroup
	p := render.NewProgress(&out, false, 0)
	for range 50 {
		wg.Go(func() { p.Update(fileDone("a", 3, 1000, false)) })
	}
	wg.Wait()
	p.Close()
	equal(t, out.String(), strings.Repeat("[3/3] a: reviewed\n", 50))
}
