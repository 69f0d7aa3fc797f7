package review

import (
	"fmt"

	"sotto/models"
)

// vote leaves one candidate standing for each point that at least half of the
// voters made, at the gravest severity given, so that the judge hears it once.
func vote(found []candidate, voters int) {
	for i := range found {
		first := &found[i]
		if first.Reason != "" {
			continue
		}
		votes := map[int]bool{first.voter: true}
		for k := i + 1; k < len(found); k++ {
			other := &found[k]
			if other.Reason != "" || distance(first.Finding, other.Finding) > 0 {
				continue
			}
			votes[other.voter] = true
			if wordsOf(first.Finding).Likeness(wordsOf(other.Finding)) >= nearLikeness {
				other.drop(models.ReasonMerged, "repeats: "+first.Title)
				if rank(other.Finding, first.Finding) < 0 {
					first.Severity = other.Severity
				}
			}
		}
		for _, earlier := range found[:i] {
			if earlier.StartLine > 0 && distance(first.Finding, earlier.Finding) == 0 {
				votes[earlier.voter] = true
			}
		}
		if 2*len(votes) < voters {
			first.drop(models.ReasonOutvoted, fmt.Sprintf("%d of %d samples raised it", len(votes), voters))
		}
	}
}
