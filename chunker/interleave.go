package chunker

import (
	"slices"
	"sort"
	"strings"

	"sotto/models"
)

// interleave moves each removed row to just above the added row that replaces
// it, so that a cut through a long replacement leaves the two together.
func (t *lineTable) interleave() {
	for from := 0; from < len(t.changed); {
		to := from + 1
		for to < len(t.changed) && t.boundaryBefore(to) < boundaryBlock {
			to++
		}
		t.interleaveBlock(t.changed[from], t.changed[to-1]+1)
		from = to
	}
}

func (t *lineTable) interleaveBlock(from, to int) {
	block := t.rows[from:to]
	var removed, added []int
	for i, r := range block {
		if r.Kind == models.LineRemoved {
			removed = append(removed, i)
		} else {
			added = append(added, i)
		}
	}
	if len(removed) < 2 || len(added) < 2 {
		return
	}
	var order []int
	var done pair
	for _, p := range append(matchingLines(block, removed, added), pair{len(removed), len(added)}) {
		order = mixEvenly(order, removed[done.removed:p.removed], added[done.added:p.added])
		done = p
	}
	before, place := slices.Clone(block), make([]int, len(block))
	for i, old := range order {
		place[old] = i
	}
	number := before[added[0]].Number
	for i, old := range order {
		r := before[old]
		r.Number = number
		if r.Kind == models.LineAdded {
			number++
		}
		if r.heading >= from && r.heading < to {
			r.heading = from + place[r.heading-from]
		}
		block[i] = r
	}
}

// mixEvenly appends both lists to order, mixed evenly, a removed row first.
func mixEvenly(order, removed, added []int) []int {
	r := 0
	for a, i := range added {
		for ; r*len(added) <= a*len(removed) && r < len(removed); r++ {
			order = append(order, removed[r])
		}
		order = append(order, i)
	}
	return append(order, removed[r:]...)
}

// A pair is a place among a block's removed rows and one among its added rows.
type pair struct{ removed, added int }

// matchingLines pairs lines that differ only in the space around them, as when code
// is indented anew. The pairs are in order on both sides.
func matchingLines(block []tableRow, removed, added []int) []pair {
	const repeated = -1
	places := make(map[string]int, len(removed))
	for r, i := range removed {
		text := strings.TrimSpace(block[i].Text)
		if _, seen := places[text]; seen {
			r = repeated
		}
		places[text] = r
	}
	var pairs []pair
	for a, i := range added {
		if r, ok := places[strings.TrimSpace(block[i].Text)]; ok && r != repeated {
			pairs = append(pairs, pair{r, a})
		}
	}
	return longestIncreasing(pairs)
}

// longestIncreasing returns the longest subsequence of pairs whose removed rows are in
// order, so that one line that moved a long way does not unpair the rest.
func longestIncreasing(pairs []pair) []pair {
	var ends []int // ends[n] is the pair that ends the best subsequence of length n+1.
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		n := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].removed >= p.removed })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	longest := make([]pair, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		longest[n] = pairs[ends[n]]
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return longest
}
