package review

import (
	"fmt"

	"sotto/models"
)

// vote leaves one candidate standing for each point that at least half of the
// voters made, at the gravest severity given, so that the judge hears it once.
// A voter supports a candidate by raising anything on its lines or, where one
// of the two has no line, by making the same point.
func vote(found []candidate, voters int) {
	points := make([]wordedFinding, len(found))
	for i := range found {
		points[i] = wordedFinding{&found[i].Finding, wordingOf(found[i].Finding)}
	}
	for i, first := range points {
		if first.Reason != "" {
			continue
		}
		votes := map[int]bool{found[i].voter: true}
		for k, other := range points {
			if other.Path != first.Path {
				continue
			}
			overlaps := distance(*first.Finding, *other.Finding) == 0
			repeats := (overlaps || !placed(*other.Finding)) && other.repeats(first)
			if overlaps || repeats || !placed(*first.Finding) && first.repeats(other) {
				votes[found[k].voter] = true
			}
			outranked := k > i || placed(*first.Finding) && !placed(*other.Finding)
			if repeats && outranked && other.Reason == "" {
				found[k].drop(models.ReasonMerged, "repeats: "+first.Title)
				if rank(*other.Finding, *first.Finding) < 0 {
					first.Severity = other.Severity
				}
			}
		}
		if 2*len(votes) < voters {
			found[i].drop(models.ReasonOutvoted, fmt.Sprintf("%d of %d samples raised it", len(votes), voters))
		}
	}
}
