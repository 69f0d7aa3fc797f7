package eval

import (
	"cmp"
	"slices"
)

// A candidate is a case with the size of its diff.
type candidate struct {
	Case
	added, removed int
}

func (c candidate) distance(o candidate) int {
	return max(c.added-o.added, o.added-c.added) + max(c.removed-o.removed, o.removed-c.removed)
}

// resembles reports whether two changes have about the same shape. Otherwise shape alone would tell buggy from
// clean: a fix mostly adds lines, so its reversal mostly removes them.
func (c candidate) resembles(o candidate) bool {
	return cmp.Compare(c.added, c.removed) == cmp.Compare(o.added, o.removed) && c.distance(o) <= 1+(c.added+c.removed)/4
}

// pairBySize returns up to the given number of fixes, each followed by the nearest clean change that resembles it.
// If loose is set, clean changes of any shape make up a shortfall.
func pairBySize(fixes, clean []candidate, pairs int, loose bool) []Case {
	var cases []Case
	clean = slices.Clone(clean)
	take := func(fixes []candidate, fits func(fix, other candidate) bool) (left []candidate) {
		for _, fix := range fixes {
			if len(cases) == 2*pairs {
				break
			}
			best := -1
			for i, other := range clean {
				if fits(fix, other) && (best < 0 || fix.distance(other) < fix.distance(clean[best])) {
					best = i
				}
			}
			if best < 0 {
				left = append(left, fix)
				continue
			}
			cases = append(cases, fix.Case, clean[best].Case)
			clean = slices.Delete(clean, best, best+1)
		}
		return left
	}
	if left := take(fixes, candidate.resembles); loose {
		take(left, func(_, _ candidate) bool { return true })
	}
	return cases
}
