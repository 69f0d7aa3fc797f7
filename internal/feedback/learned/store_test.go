package learned_test

import (
	"fmt"
	"testing"
	"time"

	"sotto/internal/feedback/learned"
	"sotto/internal/store"
	"sotto/internal/testbed/expect"
	"sotto/internal/testbed/realpostgres"
	"sotto/models"
)

func lesson(repository string, number int, source string) learned.Lesson {
	return learned.Lesson{
		Repository: repository, Pull: number, Source: source, Time: time.Unix(int64(number), 0).UTC(),
		Finding: models.Finding{Fingerprint: "v1:a", Title: "nul \x00"},
	}.WithID()
}

func TestLessonsAreKeptRemovedAndLimited(t *testing.T) {
	realpostgres.Each(t, func(t *testing.T, url string) {
		ctx := t.Context()
		s, err := store.Open(ctx, t.TempDir(), url)
		expect.NoError(t, err)
		defer s.Close()
		read := func(repository string) []learned.Lesson {
			lessons, err := learned.Load(ctx, s, repository)
			expect.NoError(t, err)
			return lessons
		}
		ignored, resolved, other := lesson("gitea/a/b", 1, learned.Ignored), lesson("gitea/a/b", 2, learned.Resolved),
			lesson("gitea/a/c", 3, learned.Dismissed)
		expect.NoError(t, learned.Save(ctx, s, ignored, resolved, other, resolved, lesson("gitea/a/b", 1, learned.Changed)))
		investigated := other
		investigated.Finding.Investigation = &models.Investigation{Facts: "It has one caller."} // That is not kept.
		expect.NoError(t, learned.Save(ctx, s, investigated))
		clash := other
		clash.ID = resolved.ID // IDs are short.
		expect.NoError(t, learned.Save(ctx, s, clash))
		expect.Equal(t, "one repository's", read("gitea/a/b"), []learned.Lesson{resolved, ignored})
		expect.Equal(t, "all", read(""), []learned.Lesson{other, resolved, ignored})

		for i, id := range []string{resolved.ID, other.ID, resolved.ID, "unknown"} {
			found, err := learned.Remove(ctx, s, id)
			expect.NoError(t, err)
			expect.Equal(t, fmt.Sprint("removal ", i), found, i < 2)
		}
		expect.NoError(t, learned.Save(ctx, s, resolved, lesson("gitea/a/b", 2, learned.Ignored), other))
		expect.Equal(t, "only a dismissal comes back", read(""), []learned.Lesson{other, ignored})

		var many []learned.Lesson
		for i := range learned.Limit {
			many = append(many, lesson("gitea/a/b", 10+i, learned.Changed))
		}
		expect.NoError(t, learned.Save(ctx, s, many...))
		kept := read("gitea/a/b")
		expect.Equal(t, "the oldest that are kept", kept[learned.Limit-2:], []learned.Lesson{many[1], ignored})
		expect.Equal(t, "another repository's", read("gitea/a/c"), []learned.Lesson{other})
		removed, err := learned.RemovedIDs(ctx, s)
		expect.NoError(t, err)
		expect.Equal(t, "removed", removed, []string{resolved.ID})
	})
}
