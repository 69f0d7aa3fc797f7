package engine_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"sotto/inference"
	"sotto/internal/config"
	"sotto/internal/pipeline/engine"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/fakemodel"
)

func TestReviewsWithDifferentModelsShareOneLimit(t *testing.T) {
	var busy, overlaps atomic.Int32
	server := fakemodel.New(t, func(fakemodel.Call) fakemodel.Reply {
		defer busy.Add(-1)
		if busy.Add(1) > 1 {
			overlaps.Add(1)
		}
		time.Sleep(20 * time.Millisecond)
		return fakemodel.Reply{Text: "true"}
	})
	s := config.Defaults()
	s.ModelURL, s.DeepModel = []string{server.URL}, "big"
	shared := engine.NewShared(s, nil)
	var group sync.WaitGroup
	for _, label := range []string{"", s.DeepLabel, "", s.DeepLabel} {
		session, err := shared.Open(t.Context(), config.Subject{Labels: []string{label}})
		expect.NoError(t, err)
		group.Go(func() { _, _ = session.Model.Ask(t.Context(), inference.Request{Prompt: "Well?", MaxTokens: 8}) })
	}
	group.Wait()
	expect.Equal(t, "calls, and those that overlapped", []int{len(server.Calls()), int(overlaps.Load())}, []int{4, 0})
}
