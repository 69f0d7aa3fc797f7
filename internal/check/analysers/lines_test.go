package analysers

import (
	"math/rand/v2"
	"testing"

	"sotto/internal/testbed/expect"
	"sotto/models"
)

func TestEveryLineIsFollowedThroughRandomEdits(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	kinds := []models.LineKind{models.LineContext, models.LineAdded, models.LineRemoved}
	for range 200 {
		var hunk models.Hunk
		kept, removed := map[int]int{}, map[int]bool{}
		old, now := 1, 1
		for range 20 {
			kind := kinds[random.IntN(len(kinds))]
			hunk.Lines = append(hunk.Lines, models.Line{Kind: kind, Number: now})
			switch kind {
			case models.LineAdded:
				now++
			case models.LineRemoved:
				removed[old] = true
				old++
			default:
				kept[old] = now
				old, now = old+1, now+1
			}
		}
		file := models.File{Hunks: []models.Hunk{hunk}}
		expect.Equal(t, "the removed lines", removedLines(file), removed)
		for old, want := range kept {
			got, edited := follow(edits(file), old)
			_, added := editAt(edits(file), want)
			if got != want || edited || added {
				t.Fatalf("line %d became %d (edited %t, added %t), want %d, in %v", old, got, edited, added, want, hunk)
			}
		}
	}
}
