package review

import (
	"fmt"
	"math"
	"slices"

	"sotto/models"
	"sotto/review/internal/words"
)

const (
	nearLines = 3
	// How alike two findings' words must be: less so the nearer they stand.
	nearLikeness = 0.3
	farLikeness  = 0.6
)

// merge folds each finding into the first before it that makes the same point.
func merge(ranked []models.Finding) (kept, merged []models.Finding) {
	var points []point // those of kept
	for n, f := range ranked {
		p := point{&ranked[n], wordsOf(f)}
		i := slices.IndexFunc(points, p.same)
		if i < 0 {
			kept, points = append(kept, f), append(points, p)
			continue
		}
		first := &kept[i]
		place := models.Place{Path: f.Path, StartLine: f.StartLine, EndLine: f.EndLine, Fingerprint: f.Fingerprint}
		if distance(*first, f) > 0 && !slices.Contains(first.AlsoAt, place) {
			first.AlsoAt = append(first.AlsoAt, place)
		}
		f.Reason, f.Detail = models.ReasonMerged, fmt.Sprintf("merged into the finding at %s:%d", first.Path, first.StartLine)
		merged = append(merged, f)
	}
	return kept, merged
}

// A point is a finding with its words, which are split once for all comparisons.
type point struct {
	*models.Finding
	words words.Set
}

func (p point) same(other point) bool {
	if distance(*p.Finding, *other.Finding) <= nearLines || p.Fingerprint == other.Fingerprint {
		return p.words.Likeness(other.words) >= nearLikeness
	}
	return p.Category == other.Category && p.words.Likeness(other.words) >= farLikeness
}

// sameLines reports whether two findings would compete for one comment: a forge
// gets one for a fingerprint, and a line is not worth two.
func sameLines(a, b models.Finding) bool {
	return distance(a, b) == 0 || a.Fingerprint == b.Fingerprint
}

// distance is 0 for findings that share a line, 1 for neighbours, and so on.
func distance(a, b models.Finding) int {
	if a.Path != b.Path {
		return math.MaxInt
	}
	return max(0, a.StartLine-b.EndLine, b.StartLine-a.EndLine)
}

func wordsOf(f models.Finding) words.Set { return words.NewSet(f.Title + " " + f.Evidence) }
