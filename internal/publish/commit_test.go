package publish_test

import (
	"testing"

	"sotto/forge"
	"sotto/internal/testbed/expect"
)

func TestAReviewNamesTheHeadThatWasRead(t *testing.T) {
	each(t, func(t *testing.T, s *fixture) {
		var commits []string
		watcher := interceptor{Forge: s.bed.Bot, review: func(r forge.Review, create func() error) error {
			commits = append(commits, r.Commit)
			return create()
		}}
		s.post(watcher, s.request(s.at(3, "a")), 1, 0, 0)
		expect.Equal(t, "commits", commits, []string{s.Head()})
	})
}
